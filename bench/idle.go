package main

import "time"

const (
	// rest is how long after the last save a watcher counts as idle.
	rest = 30 * time.Second
	// sleepers is how many watchers are woken, as each gives one sample a rest.
	sleepers = 8
)

// idle takes the CPU time of resting watchers, and meanwhile times the saves that wake others.
func idle(b *bench) {
	share := b.serverShare()
	small, standard := b.notes(1_000), b.notes(10_000)
	var races []*race
	for _, t := range b.everyTree() {
		races = append(races, b.againstPeers(t))
	}
	used := map[*process]time.Duration{}
	takeDifference := func() {
		for _, r := range races {
			for _, w := range r.watchers {
				used[w.process] = w.cpu() - used[w.process]
			}
		}
	}
	resting := b.startSleepers()
	peer := b.peerAtRest()
	b.sleep(time.Until(resting[0].saved.at.Add(rest)))
	began := time.Now()
	takeDifference()
	again := wake(resting, func(s *sleeper) save { return s.appendTo(s.saved.path) })
	cold := wake(resting, (*sleeper).saveCold)
	takeDifference()
	window := time.Since(began)

	for _, r := range races {
		ours, peers := measure(r, func(w watcher) percent { return 100 * percent(used[w.process]) / percent(window) })
		goal := atMost(percent(2.5))
		if r.tree == small {
			goal = atMost(percent(0.3))
		} else if r.tree == standard && peers[0].value < goal.limit {
			goal = peers[0].times(1)
		}
		row(b, r.name+": idle CPU, of one core", ours, goal, peers...)
	}
	row(b, standard.name+", after 30 s of rest: saving a file again", again, peer.sooner(5), peer)
	row(b, standard.name+", after 30 s of rest: a cold file, in place", cold, plusServer(peer, share), peer)
}

// sleeper is a watcher with a folder of its own.
type sleeper struct {
	*project
	w     watcher
	saved save // the latest
}

func (b *bench) startSleepers() (all []*sleeper) {
	for range sleepers {
		s := &sleeper{project: b.newProject(b.folder(10_000), b.rig.URL)}
		s.w = s.watcher()
		s.saved = s.saveCold()
		b.latency(s.w, s.saved)
		all = append(all, s)
	}
	return all
}

// peerAtRest needs no rest, because watchexec always polls alike.
func (b *bench) peerAtRest() (peer other[time.Duration]) {
	b.scoped(func() {
		t := b.folder(10_000)
		r := b.newRace(t, b.watchexec(t))
		latency, _ := r.run(34, t.saveCold)
		peer = beside("watchexec", latency)
	})
	return peer
}

// wake saves once for each sleeper, each at another point of its sweep, and returns the mean latency.
func wake(all []*sleeper, next func(*sleeper) save) time.Duration {
	var latencies []time.Duration
	for i, s := range all {
		s.sleep(time.Until(s.saved.at.Add(rest)))
		// At rest nearly all CPU time goes to sweeps, so a step in it marks one.
		for before := s.w.cpu(); s.w.cpu() == before; {
			s.sleep(2 * ms)
		}
		s.sleep(time.Second * time.Duration(2*i+1) / (2 * sleepers))
		s.saved = next(s)
		latencies = append(latencies, s.latency(s.w, s.saved))
	}
	return mean(latencies)
}
