package review

import (
	"context"

	"hypervigilant/deliver"
	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/store"
)

// lockName keeps two reviews in one checkout from rebuilding the findings under each other.
const lockName = "review.lock"

// A server is an Agent that keeps conversations. A dry run's does not.
type server interface {
	Client(context.Context) (*letta.Client, error)
}

// A session is one command's use of a review's conversations and findings.
type session struct {
	*deliver.Runner
	onServer *conversations
	close    func()
}

// open sets runner up for the review of that name. It contacts nobody.
func open(ctx context.Context, runner *deliver.Runner, name string, space deliver.Workspace) (_ *session, err error) {
	s := &session{Runner: runner, onServer: &conversations{project: runner.Config.Project, name: name, secrets: runner.Secrets, byRoute: map[string]string{}, covered: coverage{}}}
	s.Conversations, s.Workspaces, s.Findings = s.onServer, oneWorkspace(space), finding.NewTracker(s.Store, name, s.Secrets)
	s.Limits.TurnsPerHour = 0
	s.Events(event.Event{Kind: event.Progress, Text: "Waiting for another review in this folder"})
	defer s.Events(event.Event{Kind: event.Progress})
	s.close, err = s.Store.Lock(ctx, lockName)
	return s, err
}

// oneWorkspace serves all of a review's turns.
type oneWorkspace deliver.Workspace

func (oneWorkspace) Screen(context.Context, *store.Job) error { return nil }
func (oneWorkspace) Together(_, _ *store.Job) bool            { return true }
func (w oneWorkspace) Open(context.Context, *store.Job) (deliver.Workspace, error) {
	return deliver.Workspace(w), nil
}

// load takes in the findings that the server has for the review.
func (s *session) load(ctx context.Context) error {
	if _, ok := s.Agent.(server); !ok {
		return nil
	}
	ledger, err := s.readServer(ctx)
	if err != nil {
		return err
	}
	return s.restore(ctx, ledger)
}

// readServer finds the review's conversations, and the newest ledger in them.
func (s *session) readServer(ctx context.Context) (ledger finding.Ledger, err error) {
	server, ok := s.Agent.(server)
	if !ok {
		return ledger, nil
	}
	err = deliver.Patiently(ctx, func() error {
		if err := s.Connect(ctx); err != nil {
			return err
		}
		client, err := server.Client(ctx)
		if err == nil {
			ledger, err = s.onServer.read(ctx, client, s.Config.AgentID)
		}
		return err
	})
	return ledger, err
}

func (s *session) restore(ctx context.Context, ledger finding.Ledger) error {
	if err := s.Findings.Restore(ledger); err != nil {
		return err
	}
	return s.writeServer(ctx, "")
}

// writeServer copies the findings to the server outside any message. It comes before and after each turn, in
// which the server may summarise every message that holds the ledger.
func (s *session) writeServer(ctx context.Context, route string) error {
	conversation := s.onServer.nearest(route)
	server, ok := s.Agent.(server)
	if conversation == "" || !ok {
		return nil
	}
	ledger, _, err := s.Findings.Brief(route, finding.Tree{})
	if err != nil {
		return err
	}
	client, err := server.Client(ctx)
	if err != nil {
		return err
	}
	return client.Keep(ctx, conversation, ledger, s.onServer.covered.note(conversation))
}
