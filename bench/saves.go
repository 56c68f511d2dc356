package main

import "time"

// saves times each kind of save on a local disk, and weighs what the watcher needed for them.
func saves(b *bench) {
	share := b.serverShare()
	note(b, "The App Server's own share, from our message to the model", share)
	standard, largest := b.notes(10_000), b.notes(100_000)
	for _, t := range b.everyTree() {
		b.scoped(func() {
			r, n, judged := b.againstPeers(t), 13, t == standard
			if judged {
				n = 34
			}
			us := r.watchers[0]
			savesBefore, writtenBefore := r.saves, us.written()

			ours, peers := r.run(n, r.saveAgain)
			row(b, t.name+": saving a file again", ours, peers[0].sooner(5).when(judged), peers...)
			ours, peers = r.run(n, t.saveNew)
			row(b, t.name+": a new file", ours, peers[0].sooner(2).when(judged), peers...)
			ours, peers = r.run(n, t.saveByRename)
			row(b, t.name+": a save by rename", ours, peers[0].sooner(2).when(judged), peers...)
			ours, peers = r.run(n, t.saveCold)
			row(b, t.name+": a cold file, in place", ours, plusServer(peers[0], share).when(judged), peers...)

			row(b, t.name+": bytes written for one save", (us.written()-writtenBefore)/size(r.saves-savesBefore), atMost(100*kB))
			memory, theirs := measure(r, watcher.peakMemory)
			limit := map[*tree]size{standard: 45 * mB, largest: 120 * mB}[t]
			row(b, t.name+": peak memory, first run included", memory, atMost(limit), theirs...)
		})
	}
}

func plusServer(peer other[time.Duration], share time.Duration) target[time.Duration] {
	return target[time.Duration]{peer.value + share, peer.name + " + the server"}
}

// serverShare is the part of every latency of ours that no watcher can shorten. Taking it also warms the server.
func (b *bench) serverShare() (share time.Duration) {
	b.scoped(func() {
		url, frames := b.tap()
		p := b.newProject(b.folder(notesAFolder), url)
		w, _ := p.watch()
		path := p.cold()
		share = median(21, func() time.Duration {
			began := time.Now()
			p.turn(w, path)
			return p.request.Load().Arrived.Sub(b.await(frames, began, "<input>").at)
		})
	})
	return share
}
