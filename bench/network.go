package main

import (
	"fmt"
	"os"
	"time"

	"hypervigilant/internal/testkit/netdrive"
)

// network saves on the far side of a real sshfs mount. Each watcher has a mount of its own, so none warms another's cache.
func network(b *bench) {
	t := b.folder(10_000)
	ourView, theirView := *t, *t
	ourView.root, theirView.root = must(os.MkdirTemp(b.dir, "mount-")), must(os.MkdirTemp(b.dir, "mount-"))
	p := b.newProject(t, b.rig.URL)
	p.tree = &ourView
	for _, line := range []struct {
		roundTrip time.Duration
		start     string
		judged    bool
	}{{2 * ms, "first run", true}, {20 * ms, "a later start", false}} {
		b.scoped(func() {
			for _, view := range []tree{ourView, theirView} {
				drive := must(netdrive.Mount(t.root, view.root, line.roundTrip))
				b.later(func() { _ = drive.Unmount() })
			}
			label := fmt.Sprintf("%s, %d ms round trip: ", t.name, line.roundTrip/ms)
			peer := b.watchexec(&theirView)
			w, took := p.watch()
			note(b, label+line.start, took)

			r := b.newRace(t, watcher{w, "hypervigilant", p.messages}, peer)
			ours, peers := r.run(34, r.saveAgain)
			row(b, label+"saving a file again", ours, peers[0].sooner(3).when(line.judged), peers...)
			ours, peers = r.run(34, t.saveCold)
			row(b, label+"a cold file, in place", ours, peers[0].sooner(1.5).when(line.judged), peers...)
		})
	}
}
