package deliver

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"hypervigilant/internal/letta"
	"hypervigilant/internal/store"
)

// MessagePrefix starts the id of every message that this program sends.
const MessagePrefix = "hv-"

// lookBack is how many messages of other jobs end the search for one. A route sends one job at
// a time, so only those that the server ran again can stand after it.
const lookBack = 20

// NewMessageID returns an id that the server has not seen.
func NewMessageID() string { return MessagePrefix + rand.Text() }

// resume follows an attempt of unknown outcome. Whatever it sends needs a new
// id, because the server runs nothing for one that it has seen.
func (t *turn) resume(ctx context.Context, client *letta.Client, session *letta.Session, conversation string) error {
	p := t.job
	// A server that was killed runs its last message again by itself, which may be an earlier job's.
	rerun, err := session.Settle(ctx)
	if rerun == nil && err != nil {
		return err
	}
	if rerun != nil {
		t.note(*rerun)
		if strings.HasPrefix(rerun.MessageID, p.MessageID) {
			t.told = func(*store.Tx) error { return nil } // today's news was not in that message
			return err
		}
	}
	taken, err := hasArrived(ctx, client, conversation, p.MessageID)
	if err != nil {
		return fmt.Errorf("cannot tell whether the last message arrived: %w", err)
	}
	if taken {
		return t.say(ctx, session, p.MessageID+"-"+rand.Text()[:8], t.message.carryOn())
	}
	p.MessageID = NewMessageID()
	if err := t.Store.Update(func(tx *store.Tx) error { return tx.SaveAttempt(p) }); err != nil {
		return err
	}
	return t.say(ctx, session, p.MessageID, t.message.String())
}

// hasArrived also takes a request to carry on as proof, since the message itself may have been summarised away.
func hasArrived(ctx context.Context, client *letta.Client, conversation, id string) (bool, error) {
	others := 0
	for m, err := range client.UserMessages(ctx, conversation) {
		if err != nil || strings.HasPrefix(m.ID, id) {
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
