package testscripts

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"hypervigilant/internal/letta"
	"hypervigilant/internal/testkit/standin"
)

func init() { commands["dump"] = dump }

func dump(w *world, neg bool, args []string) {
	w.need(!neg && len(args) > 0, "dump WHAT [N]")
	entries := w.entries(args[0])
	if len(args) > 1 {
		n := len(entries)
		if args[1] != "last" {
			n = w.number(args[1])
		}
		if n < 1 || n > len(entries) {
			w.Fatalf("there are %d %s", len(entries), args[0])
		}
		entries = entries[n-1 : n]
	}
	_, err := fmt.Fprint(w.Stdout(), joinLines(entries))
	w.Check(err)
}

func joinLines(entries []string) string {
	var text strings.Builder
	for _, entry := range entries {
		text.WriteString(strings.TrimSuffix(entry, "\n") + "\n")
	}
	return text.String()
}

// entries lists what the model or the server has seen of this script, oldest first.
func (w *world) entries(what string) (entries []string) {
	requests, turns := w.brain.seen()
	opening := slices.DeleteFunc(slices.Clone(requests), func(r standin.Request) bool { return len(r.Results()) > 0 })
	each := func(requests []standin.Request, show func(standin.Request) string) []string {
		for _, r := range requests {
			entries = append(entries, show(r))
		}
		return entries
	}
	switch what {
	case "turns":
		return slices.Repeat([]string{"turn"}, turns)
	case "messages":
		return each(opening, standin.Request.Prompt)
	case "routes":
		return each(opening, func(r standin.Request) string { return r.Conversation })
	case "models":
		return each(opening, func(r standin.Request) string { return r.Model })
	case "tools":
		return each(opening, func(r standin.Request) string { return strings.Join(r.ToolNames(), " ") })
	case "requests":
		return each(requests, func(r standin.Request) string { return string(r.Body) })
	case "results":
		for _, r := range requests {
			entries = append(entries, newResults(r)...)
		}
		return entries
	case "conversations":
		for _, c := range w.conversations() {
			entries = append(entries, fmt.Sprintf("%s archived=%t model=%s title=%s", c.ID, c.Archived, c.Model, c.Title))
		}
		return entries
	case "summaries", "joins":
		return w.cloudEntries(what)
	case "history":
		return w.history()
	}
	w.Fatalf("cannot list %q", what)
	return nil
}

// newResults are those that the model has not been shown before.
func newResults(r standin.Request) (results []string) {
	for _, m := range r.Messages {
		switch m.Role {
		case "tool":
			results = append(results, m.Text)
		case "assistant":
			results = nil
		}
	}
	return results
}

func (w *world) dial() *letta.Client {
	w.need(w.backend == "remote", "only a remote backend's server can be asked")
	client, err := w.rig.Dial(context.Background())
	w.Check(err)
	return client
}

func (w *world) conversations() (all []letta.Conversation) {
	agent := w.Getenv("AGENT")
	if w.backend == "cloud" {
		for _, c := range suite.cloud.Conversations() {
			if c.AgentID == agent {
				all = append(all, letta.Conversation{ID: c.ID, Title: c.Title, Model: c.Model, Archived: c.Archived})
			}
		}
		return all
	}
	client := w.dial()
	defer client.Close()
	all, err := client.Conversations(context.Background(), agent)
	w.Check(err)
	slices.SortFunc(all, func(a, b letta.Conversation) int {
		return strings.Compare(fmt.Sprintf("%40s", a.ID), fmt.Sprintf("%40s", b.ID))
	})
	return all
}

// history is the messages of ours that the server has stored, by conversation.
func (w *world) history() (texts []string) {
	client := w.dial()
	defer client.Close()
	for _, c := range w.conversations() {
		start := len(texts)
		for m, err := range client.Messages(context.Background(), c.ID) {
			w.Check(err)
			if m.Kind == letta.UserMessage {
				texts = slices.Insert(texts, start, m.Text)
			}
		}
	}
	return texts
}
