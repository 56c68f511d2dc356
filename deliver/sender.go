package deliver

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"time"

	"hypervigilant/guard"
	"hypervigilant/internal/backend"
	"hypervigilant/internal/change"
	"hypervigilant/internal/config"
	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/store"
)

const windowKey = "context_window"

// Workspace is where the agent works during one turn.
type Workspace struct {
	Guard *guard.Guard
	Files fs.FS         // a commit's tree, which cannot be written; nil for the guard's folder
	Hold  func() string // why writes must wait, or ""; may be nil
	// Skipped, unless nil, lists what the source leaves out, so that tools withhold a renamed secret too.
	Skipped func() []change.Skip
	// Finished, unless nil, follows each attempt, ahead of its acknowledgement.
	Finished func(*store.Turn, *store.Job)
}

// Sender runs turns, one at a time.
type Sender struct {
	Config   *config.Config
	Store    *store.Store
	Backend  *backend.Backend // nil for a dry run, which prints each message in place of a turn
	AgentKey string
	Secrets  *secret.Filter
	Findings *finding.Book
	Events   event.Sink
	Paced    bool // turns_per_hour applies
	// Workspace prepares for a job's turn.
	Workspace func(context.Context, *store.Job) (Workspace, error)
	// Conversations is nil for the ones in Store.
	Conversations Conversations

	verified *letta.Client
}

// unreachableError is a failure that every route shares.
type unreachableError struct{ error }

func (u *unreachableError) Unwrap() error { return u.error }

// Connect returns the live client, once the agent and the model are known to exist.
func (s *Sender) Connect(ctx context.Context) (*letta.Client, error) {
	client, err := s.Backend.Client(ctx)
	if err != nil {
		return nil, &unreachableError{err}
	}
	if client == s.verified {
		return client, nil
	}
	window, err := s.Backend.Verify(ctx, s.Config.AgentID, s.Config.Model)
	if err != nil {
		return nil, &unreachableError{err}
	}
	err = s.Store.Update(func(tx *store.Tx) error {
		// A review's conversations are not in the store, so its agent must not displace the watcher's.
		if s.Conversations == nil {
			if err := tx.BindAgent(s.AgentKey); err != nil {
				return err
			}
		}
		return tx.SetSetting(windowKey, strconv.Itoa(window))
	})
	if err != nil {
		return nil, err
	}
	s.verified = client
	return client, nil
}

// Send makes one attempt at p, and updates p so that another attempt repeats
// nothing. The turn is nil when none was started.
func (s *Sender) Send(ctx context.Context, p *store.Job) (*store.Turn, error) {
	if s.Backend == nil {
		return nil, s.preview(ctx, p)
	}
	if err := s.checkLimits(time.Now()); err != nil {
		return nil, err
	}
	client, err := s.Connect(ctx)
	if err != nil {
		return nil, err
	}
	record, err := s.runTurn(ctx, client, p)
	if !errors.Is(err, letta.ErrConversationGone) {
		return record, err
	}
	s.warn(p, "the conversation of %s is gone from the server; starting a new one", p.Route)
	if err := s.renewConversation(p); err != nil {
		return record, err
	}
	return s.runTurn(ctx, client, p)
}

// preview prints what would be sent.
func (s *Sender) preview(ctx context.Context, p *store.Job) error {
	t, err := s.newTurn(ctx, p)
	if err != nil {
		return err
	}
	if err := t.compose(); err != nil {
		return err
	}
	s.Events(event.Event{Kind: event.Message, Route: p.Route, Trigger: string(p.Trigger), Commit: p.Commit, Files: t.record.Files, Text: t.message.String()})
	if !s.Store.IsScratch() {
		return nil
	}
	return s.Store.Update(func(tx *store.Tx) error { return errors.Join(t.told(tx), tx.Acknowledge(p.ID)) })
}

func (s *Sender) warn(p *store.Job, format string, args ...any) {
	s.Events(event.Event{Kind: event.Warning, Route: p.Route, Text: fmt.Sprintf(format, args...)})
}
