package main

import (
	"os"
	"strings"
	"time"
)

// start times what a person waits for at the prompt: the first run, status, and a later start. It also weighs the state.
func start(b *bench) {
	standard, largest := b.notes(10_000), b.notes(100_000)
	for _, t := range b.everyTree() {
		b.scoped(func() {
			p, judged := b.newProject(t, b.rig.URL), t == standard || t == largest
			// tar gets the same files as we do.
			list := b.exec(t.root, "git", "ls-files", "-z", "*."+t.extensions[0])
			check(os.WriteFile(b.dir+"/list", []byte(list), 0o644))
			took := medians(3, p.firstRun, b.timer(t.root, "sh", "-c", `tar -c --null -T "$0" | gzip -1 >/dev/null`, b.dir+"/list"))
			tar := beside("tar and gzip", took[1])
			row(b, t.name+": first run", took[0], tar.times(1.25).when(judged), tar)

			packed := size(len(b.exec(t.root, "sh", "-c", `tar -c --null -T "$0" | gzip -1`, b.dir+"/list")))
			row(b, t.name+": state after the first run", p.stateSize(), atMost(28*mB).when(t == standard), beside("tar and gzip", packed))

			ours, git := p.status()
			row(b, t.name+": `status`", ours, git.times(4).when(judged), git)

			row(b, t.name+": start to model, one change made while stopped", median(5, p.restart), atMost(300*ms).when(t == standard))
		})
	}
}

func (p *project) firstRun() time.Duration {
	check(os.RemoveAll(p.state))
	w, took := p.watch()
	w.stop()
	return took
}

func (p *project) stateSize() (total size) {
	for _, file := range must(os.ReadDir(p.state)) {
		total += size(must(file.Info()).Size())
	}
	return total
}

func (p *project) status() (time.Duration, other[time.Duration]) {
	if !strings.Contains(p.do("status --json"), `"baseline": true`) {
		fail("status knows of no first run in %s", p.name)
	}
	took := medians(9, p.timed("status"), p.timer(p.root, "git", "status"))
	return took[0], beside("git status", took[1])
}

func (p *project) restart() time.Duration {
	s := p.saveCold()
	p.sleep(100 * ms)
	w := p.spawn(p.root, p.argv("watch")...)
	defer w.stop()
	arrived := p.await(p.messages, s.at, s.mark).at
	p.await(w.output, arrived, reply)
	p.sleep(50 * ms)
	return arrived.Sub(w.started)
}
