package main

import "time"

// rested times the first save after a pause. One watcher gives one sample a pause, so
// several are started at even steps over a sweep, and all see the same save.
func rested(b *bench) {
	const copies = 10
	t, share := b.notes(10_000), b.serverShare()
	var projects []*project
	for range copies {
		projects = append(projects, b.newProject(t, b.rig.URL))
	}
	for _, p := range projects {
		p.do("watch --once")
	}
	t.saveCold() // so that each has its conversation
	for _, p := range projects {
		p.do("watch --once")
	}
	var ours, theirs []watcher
	began := time.Now()
	for i, p := range projects {
		b.sleep(time.Until(began.Add(time.Duration(i) * (time.Second + time.Second/copies))))
		ours = append(ours, p.watcher())
		b.sleep(time.Until(began.Add(time.Duration(i)*(time.Second+time.Second/copies) + time.Second/2)))
		theirs = append(theirs, b.watchexec(t))
	}
	var ourTimes, theirTimes []time.Duration
	for range 2 {
		b.sleep(rest)
		s := t.saveCold()
		for i := range copies {
			ourTimes, theirTimes = append(ourTimes, b.latency(ours[i], s)), append(theirTimes, b.latency(theirs[i], s))
		}
	}
	peer := beside("watchexec", mean(theirTimes))
	row(b, t.name+": a cold file, in place, after 30 s without a save", mean(ourTimes), plusServer(peer, share), peer)
}
