package deliver

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"hypervigilant/deliver/prompt"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/store"
)

// MessagePrefix starts the id of every message that this program sends.
const MessagePrefix = "hv-"

// lookBack is how many messages of other jobs end the search for one. A job that was attempted
// goes first on its route, so few can stand after it.
const lookBack = 20

func newMessageID() string { return MessagePrefix + rand.Text() }

// resume follows an attempt of unknown outcome. Except to rejoin, whatever it sends needs a new
// id, because the server runs nothing for one that it has seen.
func (a *attempt) resume(ctx context.Context) error {
	job := a.job
	// A server that was killed runs its last message again by itself, which may be an earlier job's.
	rerun, err := a.session.Settle(ctx)
	if rerun == nil && err != nil {
		return err
	}
	if rerun != nil && strings.HasPrefix(rerun.MessageID, job.MessageID) {
		composeErr := a.compose(ctx, (*prompt.Writer).CarryOn)
		a.forgetTold()
		a.note(*rerun)
		return cmp.Or(err, composeErr)
	} else if rerun != nil {
		a.turn.Usage.Add(rerun.Usage)
	}
	arrived, err := a.HasArrived(ctx, job)
	if err != nil {
		return fmt.Errorf("cannot tell whether the last message arrived: %w", err)
	}
	if !arrived && a.session.CanRejoin() {
		return a.rejoin(ctx)
	} else if !arrived {
		return a.startOver(ctx)
	}
	if err := a.compose(ctx, (*prompt.Writer).CarryOn); err != nil {
		return err
	}
	return a.say(ctx, a.followUpID(), a.message.Text)
}

// forgetTold is for an answer to an earlier attempt's message, which lacked today's news.
func (a *attempt) forgetTold() {
	a.told, a.context = func(*store.Tx) error { return nil }, store.Context{}
}

// rejoin sends the message under its old id. Letta Cloud may still be at its first step, and then answers with that run.
func (a *attempt) rejoin(ctx context.Context) error {
	a.context = store.Context{}
	err := a.start(ctx)
	a.forgetTold()
	if err == nil || ctx.Err() != nil || errors.Is(err, letta.ErrTimeout) || errors.Is(err, letta.ErrDisconnected) {
		return err
	}
	// It also answers with a run that failed or was cancelled long ago.
	if arrived, lookup := a.HasArrived(ctx, a.job); arrived || lookup != nil {
		return err
	}
	return a.startOver(ctx)
}

func (a *attempt) startOver(ctx context.Context) error {
	a.job.MessageID, a.context = newMessageID(), store.Context{}
	if err := a.Store.Update(func(tx *store.Tx) error { return tx.SaveAttempt(a.job) }); err != nil {
		return err
	}
	return a.start(ctx)
}

// HasArrived reports whether a job's message stands in its conversation. A request to carry on
// counts too, since the message itself may have been summarised away.
func (r *Runner) HasArrived(ctx context.Context, job *store.Job) (bool, error) {
	conversation, err := r.Conversations.Find(job)
	if err != nil || conversation == "" || job.MessageID == "" {
		return false, err
	}
	others := 0
	for m, err := range r.Agent.Sent(ctx, conversation) {
		if err != nil || strings.HasPrefix(m.ID, job.MessageID) {
			return err == nil, err
		}
		if strings.HasPrefix(m.ID, MessagePrefix) {
			others++
		}
		if others == lookBack {
			break
		}
	}
	return false, nil
}
