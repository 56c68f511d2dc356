package main

import (
	"fmt"
	"time"
)

// turns times routes that run side by side, and a person's message beside a watcher.
func turns(b *bench) {
	b.scoped(func() {
		const routes = 8
		p := b.newProject(b.notes(1000), b.rig.URL)
		p.reconfigure("version = 1\n", "version = 1\nrouting = \"per-file\"\n")
		p.pause.Store(int64(2 * time.Second))
		w, _ := p.watch()
		done := 0
		row(b, "Eight routes, with a model that takes 2 s", median(3, func() time.Duration {
			began, last := time.Now(), time.Now()
			for range routes {
				p.saveCold()
			}
			began = p.await(w.output, began, " to file:").at // from the first turn, so that polling does not count
			for range routes {
				done++
				if at := p.await(w.output, began, fmt.Sprintf("turn %d done", done)).at; at.After(last) {
					last = at
				}
			}
			return last.Sub(began)
		}), atMost(5*time.Second))
	})

	p := b.newProject(b.notes(10_000), b.rig.URL)
	p.useLocalBackend()
	asked := 0
	ask := func() time.Duration {
		asked++
		mark, began := fmt.Sprintf("question-%d?", asked), time.Now()
		p.do("ask " + mark)
		return p.await(p.messages, began, mark).at.Sub(began)
	}
	alone := median(3, ask)
	w, _ := p.watch()
	p.turn(w, notePath(0))
	row(b, "`ask` to the model, beside a watcher, on the `local` backend", median(9, ask), atMost(150*ms))
	note(b, "The same with no watcher, so that it starts a server", alone)
}
