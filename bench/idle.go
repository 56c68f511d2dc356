package main

import "time"

// rest is how long after the last save a watcher counts as idle.
const rest = 30 * time.Second

// idle takes the CPU time of all the watchers over the same half minute.
func idle(b *bench) {
	const window = 30 * time.Second
	small, standard := b.notes(1_000), b.notes(10_000)
	var races []*race
	for _, t := range b.everyTree() {
		races = append(races, b.againstPeers(t))
	}
	b.sleep(rest)
	used := map[*process]time.Duration{}
	takeDifference := func() {
		for _, r := range races {
			for _, w := range r.watchers {
				used[w.process] = w.cpu() - used[w.process]
			}
		}
	}
	takeDifference()
	b.sleep(window)
	takeDifference()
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
}
