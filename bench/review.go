package main

import (
	"fmt"
	"strings"
	"time"

	"hypervigilant/internal/event"
	"hypervigilant/internal/store"
)

// review times a review of 200 files, and the reading of a full history.
func review(b *bench) {
	const files = 200
	url, frames := b.tap()
	p := b.newProject(b.notes(10_000), url)
	var whole []time.Duration
	ours := median(7, func() time.Duration {
		var last save
		for range files {
			last = p.saveCold()
		}
		b.commitAll(p.tree)
		began := time.Now()
		took := p.timed(fmt.Sprint("review --format json --conversation pr-", len(whole)))()
		b.await(p.messages, began, last.mark)
		whole = append(whole, took)
		return took - b.between(frames, began, "input", "turn_finished")
	})
	row(b, "`review` of 200 changed files, less the turn itself", ours, atMost(200*ms))
	note(b, "The same, with the turn", mean(whole))

	fillHistory(p)
	for _, command := range []string{"log", "log --json", "log --grep zanzibar", "log --file " + notePath(1), "findings", "findings --json"} {
		row(b, "`"+strings.Replace(command, notePath(1), "PATH", 1)+"`, full history", median(9, p.timed(command)), atMost(50*ms))
	}
	note(b, "`log --limit 0`, full history", median(5, p.timed("log --limit 0")))
}

// fillHistory writes straight to the store, until turns and findings are at every bound that it keeps.
func fillHistory(p *project) {
	st := must(store.Open(p.state))
	defer func() { check(st.Close()) }()
	findings := func(state store.FindingState, n int) (list []store.Finding) {
		for len(list) < n {
			list = append(list, someFindings(p)...)
		}
		for i := range list {
			list[i].State, list[i].Watched = state, n < store.MaxOpenFindings
		}
		return list
	}
	check(st.Update(func(tx *store.Tx) error {
		for i := range store.MaxTurns {
			turn := &store.Turn{Started: time.Now(), Trigger: store.Save, Route: "project", Outcome: store.Delivered,
				Files: []event.File{{Event: "change", Path: notePath(i)}}, Reply: string(p.prose.note(store.MaxHistoryBytes/store.MaxTurns - 200))}
			check(tx.StartTurn(turn))
			check(tx.FinishTurn(turn))
		}
		for _, state := range []store.FindingState{store.FindingOpen, store.FindingResolved, store.FindingDismissed} {
			check(tx.PutFindings(findings(state, store.MaxClosedFindings)...))
		}
		return tx.PutFindings(findings(store.FindingOpen, store.MaxOpenFindings)...)
	}))
}

// someFindings reports 20 findings as a turn would, each in another note, into a store of their own.
func someFindings(p *project) []store.Finding {
	st := must(store.OpenScratch(p.root))
	defer func() { check(st.Close()) }()
	tools := findingTools(p, st)
	for range 20 {
		reportFinding(p, tools, arguments{"path": notePath(p.prose.IntN(10_000)), "line": 1, "severity": "warning", "message": string(p.prose.sentence())})
	}
	return must(st.Findings())
}
