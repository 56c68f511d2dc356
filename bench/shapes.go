package main

import (
	"fmt"
	"os"
	"strings"
	"time"
)

// shapes times trees and files that are awkward for a poller or a diff. The trees are plain folders of short notes.
func shapes(b *bench) {
	const short = 200
	flat := b.newTree("100,000 notes in one folder").fill(100_000, short, func(i int) string { return fmt.Sprintf("note-%06d.md", i) })
	deep := b.newTree("1,200 notes, 60 levels deep").fill(1_200, short, func(i int) string {
		return fmt.Sprintf("%snote-%06d.md", strings.Repeat("level/", 1+i/notesAFolder), i)
	})
	modules := b.newTree("1,000 notes beside 100,000 files in `node_modules`")
	modules.fill(100_000, 0, func(i int) string { return "node_modules/" + notePath(i) }).untouched = nil
	modules.fill(1_000, short, notePath)
	b.exec(".", "sync")
	for _, t := range []*tree{flat, deep, modules} {
		b.scoped(func() {
			p := b.newProject(t, b.rig.URL)
			note(b, t.name+": first run", p.firstRun())
			note(b, t.name+": `status`", median(5, p.timed("status")))
			r := b.newRace(t, p.watcher(), b.watchexec(t))
			ours, peers := r.run(13, r.saveAgain)
			note(b, t.name+": saving a file again", ours, peers...)
			ours, peers = r.run(13, t.saveNew)
			note(b, t.name+": a new file", ours, peers...)
		})
		check(os.RemoveAll(t.root))
	}
	unrelatedFiles(b)
}

// unrelatedFiles times the whole of `watch --once --dry-run` after a file was replaced by another.
func unrelatedFiles(b *bench) {
	const length = 1 << 20
	t := b.newTree("")
	digits := func() (text []byte) {
		for len(text) < length {
			text = fmt.Appendln(text, t.prose.IntN(10))
		}
		return text
	}
	for _, kind := range []struct {
		name string
		text func() []byte
	}{{"prose", func() []byte { return t.prose.note(length)[:length] }}, {"one-digit lines", digits}} {
		b.scoped(func() {
			t.write("large.md", kind.text())
			p := b.newProject(t, b.rig.URL)
			p.do("watch --once")
			t.write("large.md", kind.text())
			if !strings.Contains(p.do("watch --once --dry-run"), "large.md") {
				fail("the change to a large file of %s was not seen", kind.name)
			}
			row(b, "Diff of two unrelated 1 MiB files of "+kind.name, median(3, p.timed("watch --once --dry-run")), atMost(time.Second))
		})
	}
}
