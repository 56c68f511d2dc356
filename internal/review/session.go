package review

import (
	"context"

	"hypervigilant/deliver"
	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/project"
)

// lockName keeps two reviews in one checkout from rebuilding the book under each other.
const lockName = "review.lock"

// A session is one command's use of a review's conversations and findings.
type session struct {
	*deliver.Sender
	memory *memory
	unlock func()
}

// open contacts nobody. A dry run gets no backend, and a store that is never saved.
func open(ctx context.Context, p *project.Project, name string, dryRun bool, events event.Sink) (_ *session, err error) {
	s := &session{memory: &memory{project: p.Config.Project, name: name, byRoute: map[string]string{}}, unlock: func() {}}
	s.Sender = &deliver.Sender{Config: p.Config, AgentKey: p.AgentKey(), Secrets: p.Secrets(), Events: events, Conversations: s.memory}
	if dryRun {
		s.Store, err = p.ScratchStore(ctx)
	} else {
		err = s.acquire(ctx, p)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	s.Findings = finding.NewBook(s.Store, name, s.Secrets)
	return s, nil
}

func (s *session) acquire(ctx context.Context, p *project.Project) (err error) {
	if s.Backend, err = p.Backend(); err != nil {
		return err
	}
	if s.Store, err = p.OpenStore(ctx); err != nil {
		return err
	}
	s.Events(event.Event{Kind: event.Progress, Text: "Waiting for another review in this folder"})
	defer s.Events(event.Event{Kind: event.Progress})
	unlock, err := s.Store.Lock(ctx, lockName)
	if err == nil {
		s.unlock = unlock
	}
	return err
}

func (s *session) close() {
	if s.Backend != nil {
		s.Backend.Close()
	}
	if s.Store != nil {
		_ = s.Store.Close()
	}
	s.unlock()
}

// recall rebuilds the book from the server, whatever this machine remembers.
func (s *session) recall(ctx context.Context) (ledger finding.Ledger, err error) {
	err = deliver.Patiently(ctx, func() error {
		client, err := s.Connect(ctx)
		if err != nil {
			return err
		}
		ledger, err = s.memory.recall(ctx, client, s.Config.AgentID)
		return err
	})
	if err != nil {
		return ledger, err
	}
	if err := s.Findings.Restore(ledger); err != nil {
		return ledger, err
	}
	return ledger, s.keep(ctx, "")
}

// keep copies the book to the server outside any message. It comes before and after each turn, in
// which the server may summarise every message that holds the ledger.
func (s *session) keep(ctx context.Context, route string) error {
	conversation := s.memory.nearest(route)
	if conversation == "" {
		return nil
	}
	ledger, _, err := s.Findings.Brief(route, nil)
	if err != nil {
		return err
	}
	client, err := s.Connect(ctx)
	if err != nil {
		return err
	}
	return client.Keep(ctx, conversation, ledger)
}
