package deliver

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"hypervigilant/deliver/prompt"
	"hypervigilant/internal/store"
)

// MessagePrefix starts the id of every message that this program sends.
const MessagePrefix = "hv-"

// lookBack is how many messages of other jobs end the search for one. A job that was attempted
// goes first on its route, so few can stand after it.
const lookBack = 20

func newMessageID() string { return MessagePrefix + rand.Text() }

// resume follows an attempt of unknown outcome. Whatever it sends needs a new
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
		a.told = func(*store.Tx) error { return nil } // today's news was not in that message
		a.context = store.Context{}
		a.note(*rerun)
		return cmp.Or(err, composeErr)
	} else if rerun != nil {
		a.turn.Usage.Add(rerun.Usage)
	}
	arrived, err := a.HasArrived(ctx, job)
	if err != nil {
		return fmt.Errorf("cannot tell whether the last message arrived: %w", err)
	}
	if !arrived {
		return a.startOver(ctx)
	}
	if err := a.compose(ctx, (*prompt.Writer).CarryOn); err != nil {
		return err
	}
	return a.say(ctx, a.followUpID(), a.message.Text)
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
