package main

import (
	"crypto/rand"
	_ "embed"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// saveGap is to a second as the golden ratio, so that the saves fall evenly over a sweep of about that length.
	saveGap = 382 * ms
	// hotFiles are saved in rotation, which gives a peer time to report each save before the next of that file.
	hotFiles = 5
	// maxSaved keeps a file's whole patch within one message.
	maxSaved = 60_000
)

//go:embed chokidar.mjs
var chokidarScript []byte

// save is a write that ends in a line of its own.
type save struct {
	path, mark string
	at         time.Time
}

func (t *tree) save(path string, text []byte, write func(path string, text []byte)) save {
	s := save{path: path, mark: "// " + strings.ToLower(rand.Text()[:12])}
	text = slices.Concat(text, []byte(s.mark+"\n"))
	s.at = time.Now()
	write(path, text)
	return s
}

func (t *tree) read(path string) []byte { return must(os.ReadFile(filepath.Join(t.root, path))) }

func (t *tree) appendTo(path string) save { return t.save(path, t.read(path), t.write) }

func (t *tree) saveCold() save { return t.appendTo(t.cold()) }

// saveNew adds a file to a folder where nobody has worked.
func (t *tree) saveNew() save {
	dir, name := path.Split(t.cold())
	return t.save(dir+"new-"+name, t.prose.note(noteBytes), t.write)
}

// saveByRename replaces a cold file, as most editors do.
func (t *tree) saveByRename() save {
	path := t.cold()
	return t.save(path, t.read(path), func(path string, text []byte) {
		t.write(path+".tmp", text)
		check(os.Rename(filepath.Join(t.root, path+".tmp"), filepath.Join(t.root, path)))
	})
}

// watcher is us or a peer. A peer is done when it prints the path; we are when the model has the saved line.
type watcher struct {
	*process
	name     string
	messages *feed // nil for a peer
}

func (p *project) watcher() watcher {
	w, _ := p.watch()
	return watcher{w, "hypervigilant", p.messages}
}

// watchexec has its debounce off, as our batching is.
func (b *bench) watchexec(t *tree) watcher {
	return watcher{name: "watchexec", process: b.spawn(t.root, filepath.Join(b.peers, "watchexec/bin/watchexec"), "--poll", "1s",
		"--debounce", "0ms", "--only-emit-events", "--emit-events-to", "stdio", "--exts", strings.Join(t.extensions, ","))}
}

func (b *bench) chokidar(t *tree) watcher {
	script := filepath.Join(b.peers, "chokidar/watch.mjs")
	check(os.WriteFile(script, chokidarScript, 0o644))
	return watcher{name: "chokidar", process: b.spawn(t.root, append([]string{"node", script}, t.extensions...)...)}
}

// sign is where the watcher shows that it has seen s, and by what text.
func (w watcher) sign(s save) (*feed, string) {
	if w.messages != nil {
		return w.messages, s.mark
	}
	return w.output, s.path
}

func (b *bench) latency(w watcher, s save) time.Duration {
	where, text := w.sign(s)
	return b.await(where, s.at, text).at.Sub(s.at)
}

// race is watchers that see the same saves, ours first.
type race struct {
	*bench
	*tree
	watchers []watcher
	hot      []string
	saves    int
}

// newRace returns once every watcher has reported each of the hot files.
func (b *bench) newRace(t *tree, watchers ...watcher) *race {
	r := &race{bench: b, tree: t, watchers: watchers}
	for range hotFiles {
		r.hot = append(r.hot, t.cold())
	}
	var made []save
	ready := func(w watcher, path string) bool {
		return slices.ContainsFunc(made, func(s save) bool {
			where, text := w.sign(s)
			_, found := where.find(s.at, text)
			return found && s.path == path
		})
	}
	deadline := time.Now().Add(patience)
	for _, w := range watchers {
		for _, path := range r.hot {
			for !ready(w, path) {
				if time.Now().After(deadline) {
					fail("%s reports no save in %s", w.name, t.name)
				}
				made = append(made, r.saveAgain())
				r.saves++
				b.sleep(saveGap)
			}
		}
	}
	return r
}

// againstPeers leaves chokidar out of the largest tree, where it would take a core from the others.
func (b *bench) againstPeers(t *tree) *race {
	watchers := []watcher{b.newProject(t, b.rig.URL).watcher(), b.watchexec(t)}
	if len(t.untouched) < 50_000 {
		watchers = append(watchers, b.chokidar(t))
	}
	return b.newRace(t, watchers...)
}

func (r *race) saveAgain() save { return r.appendTo(r.hot[r.saves%hotFiles]) }

func (r *race) run(n int, next func() save) (ours time.Duration, peers []other[time.Duration]) {
	return r.runEvery(saveGap, n, next)
}

// runEvery makes n saves at an even pace, and returns each watcher's mean latency. A missed save ends the benchmark.
func (r *race) runEvery(gap time.Duration, n int, next func() save) (ours time.Duration, peers []other[time.Duration]) {
	var made []save
	began := time.Now()
	for i := range n {
		r.sleep(time.Until(began.Add(time.Duration(i+1) * gap)))
		made = append(made, next())
		r.saves++
	}
	return measure(r, func(w watcher) time.Duration {
		var latencies []time.Duration
		for _, s := range made {
			latencies = append(latencies, r.latency(w, s))
		}
		return mean(latencies)
	})
}

// measure takes one figure of each watcher.
func measure[T figure](r *race, of func(watcher) T) (ours T, peers []other[T]) {
	ours = of(r.watchers[0])
	for _, w := range r.watchers[1:] {
		peers = append(peers, beside(w.name, of(w)))
	}
	return ours, peers
}
