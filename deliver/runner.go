package deliver

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"sync/atomic"

	"hypervigilant/internal/check"
	"hypervigilant/internal/config"
	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/store"
)

const (
	windowKey       = "context_window"
	defaultParallel = 4
	maxProblemBytes = 1000
)

// Runner takes jobs of every kind through their attempts. Attempts run side by
// side, but only one goroutine connects and admits them.
type Runner struct {
	Config        *config.Config
	Limits        config.Limits // the ones that bind this command; 0 turns an hour is no limit
	Store         *store.Store
	Agent         Agent
	Conversations Conversations
	Workspaces    Workspaces
	Findings      *finding.Tracker
	Secrets       *secret.Filter
	Events        event.Sink
	Check         *check.Checker // nil when writes are not checked
	ForGuest      bool           // a guest has asked for every job, be it a review
	// CheckConfig fails once Config is no longer the one in force. Nothing more is sent then.
	CheckConfig func(context.Context) error

	// FailOn is the severity at which a finding settles a review, so that no verdict need be asked for.
	FailOn string

	connected atomic.Pointer[letta.Model] // nil before the first connection
}

// unreachableError is a failure that every route shares.
type unreachableError struct{ error }

func (u *unreachableError) Unwrap() error { return u.error }

// Connect returns once the agent and the model are known to exist.
func (r *Runner) Connect(ctx context.Context) error {
	stop := r.showWait("Waiting for the agent and its model to start")
	model, err := r.Agent.Connect(ctx)
	stop()
	if err != nil {
		return &unreachableError{err}
	}
	if last := r.connected.Load(); last != nil && *last == model {
		return nil
	}
	err = r.Store.Update(func(tx *store.Tx) error {
		if err := r.Conversations.Bind(tx); err != nil || model.Handle == "" {
			return err
		}
		return tx.SetSetting(windowKey, strconv.Itoa(model.Room()))
	})
	if err == nil {
		r.connected.Store(&model)
	}
	return err
}

// model is as it was at the last connection.
func (r *Runner) model() letta.Model { return *cmp.Or(r.connected.Load(), &letta.Model{}) }

// window is how many tokens a conversation can use, as it was at the last connection, or 0.
func (r *Runner) window() int64 {
	setting, _ := r.Store.Setting(windowKey) // without it, the configured bounds hold alone
	window, _ := strconv.ParseInt(setting, 10, 64)
	return window
}

// parallel is how many turns may run at once.
func (r *Runner) parallel() int {
	switch {
	case r.Limits.ParallelTurns > 0:
		return r.Limits.ParallelTurns
	case r.model().IsSerial():
		return 1
	}
	return defaultParallel
}

// admit lets one more turn start. A person's own message is not paced.
func (r *Runner) admit(ctx context.Context, job *store.Job) error {
	paced := r.Limits.TurnsPerHour > 0 && (job.Trigger != store.Message || IsGuest(job))
	if err := r.checkLimits(paced); isLimit(err) && IsGuest(job) {
		return &problem.Problem{Err: err, Cure: "Try again later, or tell the person."} // its message does not wait
	} else if err != nil {
		return err
	}
	if err := r.Connect(ctx); err != nil || !paced {
		return err
	}
	return r.spendTurn()
}

// run makes one attempt at a job that was admitted, and updates the job so that another attempt
// repeats nothing. The turn is nil when none was started.
func (r *Runner) run(ctx context.Context, job *store.Job) (*store.Turn, error) {
	turn, err := r.attempt(ctx, job)
	if !errors.Is(err, letta.ErrConversationGone) {
		return turn, err
	}
	if err := r.renewConversation(job, "is gone from the server"); err != nil {
		return turn, err
	}
	return r.attempt(ctx, job)
}

// Deliver sends a job that is not in the outbox, with a few attempts, and returns the turns that they took.
func (r *Runner) Deliver(ctx context.Context, job *store.Job) (turns []*store.Turn, err error) {
	err = Patiently(ctx, func() error {
		if err := r.admit(ctx, job); err != nil {
			return err
		}
		turn, err := r.run(ctx, job)
		if turn != nil {
			turns = append(turns, turn)
		}
		return err
	})
	return turns, err
}

// describe words a failure for the history, where no secret may stand.
func (r *Runner) describe(failure error) string {
	if failure == nil {
		return ""
	}
	text := r.Secrets.Mask("", failure.Error())
	return strings.ToValidUTF8(text[:min(len(text), maxProblemBytes)], "")
}
