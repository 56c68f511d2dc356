package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"hypervigilant/internal/event"
	"hypervigilant/internal/store"
	"hypervigilant/internal/testkit/standin"
)

// remembering times the memory when it is full, and weighs a long conversation.
func remembering(b *bench) {
	b.scoped(func() { longConversation(b) })
	b.scoped(func() { fullMemory(b) })
}

// longConversation counts every byte that the model is sent, the requests for a summary included.
func longConversation(b *bench) {
	const saves, unbounded = 150, 39_500 * kB
	p := b.newProject(b.folder(1), b.rig.URL)
	w, _ := p.watch()
	before := b.model.Received()
	for i := range saves {
		mark, began := fmt.Sprintf("Note number %d.", i), time.Now()
		p.write(fmt.Sprintf("long-%d.md", i), append(p.prose.note(4000)[:4000-len(mark)-2], "\n"+mark+"\n"...))
		b.await(w.output, b.await(p.messages, began, mark).at, reply)
	}
	row(b, "Requests for 150 saves of 4 kB in one conversation", size(b.model.Received()-before), beside("the first release", unbounded).sooner(2))
}

func fullMemory(b *bench) {
	url, frames := b.tap()
	p := b.newProject(b.notes(10_000), url)
	p.do("watch --once")
	fillHistory(p)
	fillLessons(p)
	for _, command := range []string{"memory", "memory --json"} {
		row(b, "`"+command+"`, 1,000 lessons", median(9, p.timed(command)), atMost(50*ms))
	}

	w, _ := p.watch()
	saved := p.cold()
	p.turn(w, saved)
	recall := func(query func() string) func() time.Duration {
		return func() time.Duration {
			began := time.Now()
			p.call.Store(new(standin.Use("Recall", arguments{"query": query()})))
			p.turn(w, saved)
			if result := strings.Join(p.request.Load().Results(), ""); strings.Count(result, "\n- ") < 8 {
				fail("Recall gave no full page: %.300s", result)
			}
			return b.between(frames, began, "external_tool_call_request", "external_tool_call_response")
		}
	}
	someWords := func() string { return strings.Join(p.prose.words[200+p.prose.IntN(2000):][:3], " ") }
	row(b, "`Recall` of three words, full history and 1,000 lessons", median(9, recall(someWords)), atMost(50*ms))
	row(b, "`Recall` of a whole sentence", median(9, recall(func() string { return string(p.prose.sentence()) })), atMost(50*ms))
	note(b, "From a save to the model, 1,000 lessons", median(9, func() time.Duration {
		began := time.Now()
		p.turn(w, saved)
		return p.request.Load().Arrived.Sub(began)
	}))
	w.stop()

	p.do("ask Hello")
	var schemas []json.RawMessage
	for _, tool := range p.request.Load().Tools {
		if slices.Contains([]string{"Recall", "Remember"}, tool.Name) {
			schemas = append(schemas, tool.JSON)
		}
	}
	if len(schemas) != 2 {
		fail("a turn of `ask` was offered %d of Recall and Remember", len(schemas))
	}
	row(b, "Schemas of `Recall` and `Remember`", size(len(must(json.Marshal(schemas)))), atMost(size(700)))
}

// fillLessons writes straight to the store, until the memory is full. A quarter of the lessons have a glob.
func fillLessons(p *project) {
	st := must(store.Open(p.state))
	defer func() { check(st.Close()) }()
	check(st.Update(func(tx *store.Tx) error {
		for i := range store.MaxLessons {
			l := event.Lesson{Text: fmt.Sprint("Rule ", i, ": ", strings.TrimSpace(string(p.prose.sentence()))), Source: event.FromCommand, Time: time.Now()}
			if i%4 == 0 {
				l.For = fmt.Sprintf("area-%03d/**", i%100)
			}
			if _, _, err := tx.AddLesson(l); err != nil {
				return err
			}
		}
		return nil
	}))
}
