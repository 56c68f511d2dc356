package main

import (
	"fmt"
	"os"
	"time"

	"hypervigilant/internal/netdrive"
)

// network saves on the far side of a real sshfs mount. Each watcher has a mount of its own, so none warms another's cache.
func network(b *bench) {
	for _, roundTrip := range []time.Duration{2 * ms, 20 * ms} {
		b.scoped(func() {
			t := b.folder(10_000)
			label, judged := fmt.Sprintf("%s, %v round trip: ", t.name, roundTrip), roundTrip == 2*ms
			peer := b.watchexec(b.mount(t, roundTrip))
			p := b.newProject(b.mount(t, roundTrip), b.rig.URL)
			w, firstRun := p.watch()
			note(b, label+"first run", firstRun)

			r := b.newRace(t, watcher{w, "hypervigilant", p.messages}, peer)
			ours, peers := r.run(34, r.saveAgain)
			row(b, label+"saving a file again", ours, peers[0].sooner(3).when(judged), peers...)
			ours, peers = r.run(34, t.saveCold)
			row(b, label+"a cold file, in place", ours, peers[0].sooner(1.5).when(judged), peers...)
		})
	}
}

// mount returns the tree as another machine sees it.
func (b *bench) mount(t *tree, roundTrip time.Duration) *tree {
	far := *t
	far.root = must(os.MkdirTemp(b.dir, "mount-"))
	drive := must(netdrive.Mount(t.root, far.root, roundTrip))
	b.later(func() { _ = drive.Unmount() })
	return &far
}
