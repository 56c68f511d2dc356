package snapshot

import (
	"flag"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"

	"hypervigilant/internal/change"
)

func TestMain(m *testing.M) {
	// The command line, which is parsed later, may choose others.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "30")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// replica is what someone knows who has only seen the changes.
type replica map[string]string

func (r replica) apply(t *rapid.T, changes []change.Change) {
	for _, c := range changes {
		text, exists := r[c.From()]
		if exists != (c.Old != nil) || exists && text != string(c.Old.Text) {
			t.Fatalf("%s %s starts from %+v, and the replica has %q", c.Event(), c.Path, c.Old, text)
		}
		delete(r, c.From())
	}
	for _, c := range changes {
		if c.New != nil {
			r[c.Path] = string(c.New.Text)
		}
	}
}

func (p *project) readAll() replica {
	files, disk := replica{}, os.DirFS(p.root)
	p.must(fs.WalkDir(disk, ".", func(path string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return err
		}
		text, err := fs.ReadFile(disk, path)
		files[path] = string(text)
		return err
	}))
	return files
}

func TestChangesRebuildTheTree(t *testing.T) {
	t.Parallel()
	// Few names, so that files and folders often take each other's place.
	paths := rapid.StringMatching(`([abc]/){0,2}[abc]`)
	texts := rapid.StringMatching(`([xy]\n){0,3}`)
	rapid.Check(t, func(t *rapid.T) {
		p := newProject(t, "a/a", "b")
		p.options.Network = rapid.Bool().Draw(t, "network")
		start := func(t *rapid.T) {
			if rapid.Bool().Draw(t, "polling") {
				p.watch()
			} else {
				p.start()
			}
			p.tuning.saveGap = 0
		}
		start(t)
		known := p.readAll()
		place := func(t *rapid.T) string {
			path := p.at(paths.Draw(t, "path"))
			_ = os.MkdirAll(filepath.Dir(path), 0o755) // here and below, what the tree's shape forbids just does not happen
			return path
		}
		var taken []change.Change
		finishTurn := func(t *rapid.T) {
			p.must(p.Advance(taken, nil))
			known.apply(t, taken)
			taken = nil
		}
		t.Repeat(map[string]func(*rapid.T){
			"write":   func(t *rapid.T) { _ = os.WriteFile(place(t), []byte(texts.Draw(t, "text")), 0o644) },
			"rename":  func(t *rapid.T) { _ = os.Rename(p.at(paths.Draw(t, "from")), place(t)) },
			"delete":  func(t *rapid.T) { _ = os.RemoveAll(p.at(paths.Draw(t, "path"))) },
			"restart": func(t *rapid.T) { taken = nil; start(t) },
			"sweep":   func(t *rapid.T) { p.pollEverything(t.Context()) },
			"advance": finishTurn,
			"take": func(t *rapid.T) {
				finishTurn(t)
				var err error
				taken, err = p.Changes(t.Context(), nil)
				p.must(err)
			},
			"agent": func(t *rapid.T) {
				finishTurn(t)
				path, text := paths.Draw(t, "path"), texts.Draw(t, "text")
				if os.WriteFile(p.at(path), []byte(text), 0o644) == nil {
					p.must(p.Advance([]change.Change{{Path: path, New: version(text)}}, nil))
					known[path] = text
				}
			},
		})
		finishTurn(t)
		want := p.readAll()
		p.until("the changes add up to the tree", func() bool {
			p.pollEverything(t.Context())
			known.apply(t, p.deliver())
			return p.stopPoll == nil || maps.Equal(known, want)
		})
		if !maps.Equal(known, want) {
			t.Fatalf("the changes give %q, and the tree is %q", known, want)
		}
		p.start().expect()
		p.expectWarnings()
	})
}
