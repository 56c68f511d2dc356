package main

import "time"

const (
	// calmGap is like saveGap, for someone who moves from file to file by hand.
	calmGap = 1618 * ms
	// stillWorking is how long after a save the watcher looks harder.
	stillWorking = 20 * time.Second
	// openedBefore is how long a file is open before its first save.
	openedBefore = 20 * time.Second
)

// cold times the hardest save to notice: the first one of a file, in place.
func cold(b *bench) {
	b.serverShare() // warms the server
	b.scoped(func() {
		t := b.notes(10_000)
		r := b.againstPeers(t)
		ours, peers := r.runEvery(calmGap, 21, t.saveCold)
		row(b, t.name+": a cold file, saves 1.6 s apart", ours, peers[0].times(1), peers...)
	})
	b.scoped(func() { coldButOpen(b, b.notes(100_000)) })
}

// coldButOpen lets the watcher come to rest before each file is opened, so that only its slowest sweep can see that.
func coldButOpen(b *bench, t *tree) {
	paths := make([]string, 5)
	for i := range paths {
		paths[i] = t.cold()
		t.age(paths[i]) // building the repository has read it today
	}
	r := b.againstPeers(t)
	ours, peers := r.runEvery(0, len(paths), func() save {
		path := paths[0]
		paths = paths[1:]
		r.sleep(stillWorking + saveGap)
		text := t.read(path)
		r.sleep(openedBefore)
		return t.save(path, text, t.write)
	})
	row(b, t.name+": a cold file that was opened 20 s before", ours, peers[0].sooner(5), peers...)
}
