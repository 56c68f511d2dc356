package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"hypervigilant/deliver"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/store"
)

// conversations are those of one review, which the server knows by their titles.
type conversations struct {
	project, name string
	secrets       *secret.Filter
	byRoute       map[string]string // by key
	covered       coverage
}

// key is a route as it stands in a title, where a token in a file's name is masked.
func (cs *conversations) key(route string) string { return cs.secrets.Mask("", route) }

// Bind does nothing: a review's agent must not displace the watcher's in the store.
func (cs *conversations) Bind(*store.Tx) error { return nil }

// Find lets a dismissal go to any of the review's conversations.
func (cs *conversations) Find(job *store.Job) (string, error) {
	if job.Trigger == store.Dismissal {
		return cs.nearest(job.Route), nil
	}
	return cs.byRoute[cs.key(job.Route)], nil
}

func (cs *conversations) Set(job *store.Job, id string) error {
	cs.byRoute[cs.key(job.Route)] = id
	return nil
}

// UndoNotice is empty, since a review writes nothing.
func (cs *conversations) UndoNotice(string) (string, func(*store.Tx) error, error) {
	return "", func(*store.Tx) error { return nil }, nil
}

// nearest is the route's conversation, or else any of the review's, or "".
func (cs *conversations) nearest(route string) string {
	id := cs.byRoute[cs.key(route)]
	for _, other := range slices.Sorted(maps.Keys(cs.byRoute)) {
		id = cmp.Or(id, cs.byRoute[other])
	}
	return id
}

// Title quotes the names, so that no review's title starts like another's.
func (cs *conversations) Title(route string) string {
	return fmt.Sprintf("Hypervigilant: %q review %q, %s", cs.project, cs.name, route)
}

// read finds the review's conversations, and returns the newest ledger in any of them.
func (cs *conversations) read(ctx context.Context, client *letta.Client, agentID string) (newest finding.Ledger, err error) {
	all, err := client.Conversations(ctx, agentID)
	if err != nil {
		return newest, fmt.Errorf("looking for earlier reviews: %w", err)
	}
	serials := map[string]int{}
	for _, c := range all {
		route, ours := strings.CutPrefix(c.Title, cs.Title(""))
		if !ours || c.Archived {
			continue
		}
		ledger, err := readLedger(strings.Join(c.Tags, "\n"), client.Messages(ctx, c.ID))
		if errors.Is(err, finding.ErrNewerLedger) {
			return newest, problem.New("Upgrade hypervigilant, or start afresh with another --conversation.", "the review %q cannot go on: %w", cs.name, err)
		} else if err != nil {
			return newest, problem.New("Try again, or start afresh with another --conversation.", "reading the earlier review %q: %w", cs.name, err)
		}
		cs.covered.read(c.ID, c.Note())
		if ledger.Serial >= serials[route] { // a route that was started anew has two
			cs.byRoute[route], serials[route] = c.ID, ledger.Serial
		}
		if ledger.Serial > newest.Serial {
			newest = ledger
		}
	}
	return newest, nil
}

// readLedger believes only what this program wrote: the ledger in a message that has one of our
// ids, and the results of the finding tools. It reads back to the message before that one,
// because a turn that the server ran again by itself lies between the two. The kept ledger
// takes the place of an older one, or of one that the server has summarised away.
func readLedger(kept string, newestFirst iter.Seq2[letta.Message, error]) (ledger finding.Ledger, err error) {
	var calls []letta.Message
	for m, err := range newestFirst {
		if err != nil {
			return ledger, err
		}
		if m.Kind == letta.ToolCall || m.Kind == letta.ToolResult {
			calls = append(calls, m)
		}
		if m.Kind != letta.UserMessage || !strings.HasPrefix(m.ID, deliver.MessagePrefix) {
			continue
		}
		older, err := finding.ReadLedger(m.Text)
		if err != nil {
			return ledger, err
		}
		if older.Serial > 0 && older.Serial < ledger.Serial {
			break
		}
		if ledger.Serial == 0 {
			ledger = older
		}
	}
	if newer, err := finding.ReadLedger(kept); err != nil {
		return ledger, err
	} else if newer.Serial > ledger.Serial {
		ledger = newer
	}
	return ledger, replay(&ledger, calls)
}

func replay(ledger *finding.Ledger, newestFirst []letta.Message) error {
	tools := map[string]string{}
	for _, m := range slices.Backward(newestFirst) {
		if m.Kind == letta.ToolCall {
			// Some models number their calls afresh in each step; one id for two tools proves neither.
			if other, open := tools[m.CallID]; open && other != m.Tool {
				m.Tool = ""
			}
			tools[m.CallID] = m.Tool
			continue
		}
		if err := ledger.Replay(tools[m.CallID], m.Text); err != nil {
			return err
		}
		delete(tools, m.CallID)
	}
	return nil
}
