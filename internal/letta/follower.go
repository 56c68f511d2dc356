package letta

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"hypervigilant/internal/problem"
)

const (
	// abortGrace is how long the server has to end a turn that we abort.
	abortGrace = 3 * time.Second
	// settleQuiet is how long a conversation must stay idle to count as settled. The server takes
	// up recovered work in several steps, and is idle between them.
	settleQuiet = 150 * time.Millisecond
	// settlePoll is how often a busy conversation is asked again. A turn that was cancelled by a
	// dropped socket ends without a word.
	settlePoll = time.Second
)

var errAlarm = errors.New("alarm")

// follower follows the frames of a conversation while a caller waits, and serves its tool calls.
type follower struct {
	*Session
	progress progress
	calls    *calls
	onReply  func(string)
	left     time.Duration // of the timeout
	aborting bool
}

func (s *Session) newFollower(ctx context.Context, onReply func(string)) *follower {
	return &follower{Session: s, calls: newCalls(ctx, s), onReply: onReply, left: s.opts.Timeout}
}

func (t *follower) close() { t.calls.stop() }

// await follows the conversation until the turn that holds our message has finished.
func (t *follower) await(ctx context.Context, messageID string) error {
	for {
		err := t.step(ctx, nil)
		if err != nil {
			t.abort()
		}
		ours := slices.Contains(t.progress.messageIDs, messageID)
		switch {
		case ours && t.progress.stopReason == "end_turn": // even if the abort came too late
			return t.progress.verdict()
		case err != nil:
			return err
		case t.progress.stopReason == "":
			continue
		case ours:
			return t.progress.verdict()
		}
		t.progress = progress{} // a turn that the server began by itself slipped in before ours
	}
}

// settle follows the conversation until it stays idle, and reports the last turn that ran to an end.
func (t *follower) settle(ctx context.Context) (outcome *Outcome, verdict error) {
	for wasIdle := false; ; {
		pause := settleQuiet
		if t.state.busy() {
			pause = settlePoll
		}
		err := t.step(ctx, time.After(pause))
		if t.progress.stopReason != "" {
			if t.progress.stopReason != "cancelled" {
				outcome, verdict = new(t.progress.outcome()), t.progress.verdict()
			}
			t.progress = progress{}
		}
		switch {
		case err == nil:
			wasIdle = wasIdle && !t.state.busy()
		case !errors.Is(err, errAlarm):
			return t.leave(err)
		case wasIdle:
			return outcome, verdict
		default:
			if err := t.refresh(ctx); err != nil {
				return t.leave(err)
			}
			wasIdle = !t.state.busy()
		}
	}
}

// leave stops settling. It aborts whatever runs, and says whose turn that was.
func (t *follower) leave(why error) (outcome *Outcome, err error) {
	if t.state.busy() {
		t.abort()
		outcome = new(t.progress.outcome())
	}
	return outcome, why
}

// refresh has the server repeat its state, and go on with a queue that an abort has paused.
func (t *follower) refresh(ctx context.Context) error {
	cmd := command{Type: "sync", Runtime: t.scope, Recover: new(false)}
	if t.state.paused() {
		cmd = command{Type: "resume_queue", Runtime: t.scope}
	}
	_, err := t.client.call(ctx, cmd)
	return err
}

// drain takes the frames that have already arrived.
func (t *follower) drain() {
	for f := t.mailbox.take(); f != nil; f = t.mailbox.take() {
		t.take(f)
	}
}

// step takes the next frame. An error is a reason to stop waiting.
func (t *follower) step(ctx context.Context, alarm <-chan time.Time) error {
	f, err := t.next(ctx, alarm)
	if err != nil {
		return err
	}
	t.take(f)
	return t.overrun()
}

func (t *follower) take(f *frame) {
	t.state.observe(f)
	if f.Type == "turn_finished" && len(t.progress.messageIDs) == 0 {
		t.progress.messageIDs = []string{t.state.messageOf(f.RunID)}
	}
	if text := t.progress.observe(f); text != "" && t.onReply != nil {
		t.onReply(text)
	}
	if !t.aborting {
		t.calls.serve(f)
	} else if reply, ok := refuseUnattended(f); ok {
		t.client.send(reply)
	}
}

// overrun says why an unfinished turn must not go on.
func (t *follower) overrun() error {
	switch {
	case t.aborting || t.progress.stopReason != "":
		return nil
	case t.progress.swallowed:
		return ErrSummarised
	case t.opts.MaxSteps > 0 && t.progress.steps >= t.opts.MaxSteps:
		return problem.New("Raise limits.steps_per_turn if the work needs more.", "%w of %d", ErrStepLimit, t.opts.MaxSteps)
	}
	return nil
}

// next waits for a frame. The turn's clock stands still while an approval is open.
func (t *follower) next(ctx context.Context, alarm <-chan time.Time) (*frame, error) {
	for {
		// What arrived before the connection ended still counts.
		lost := t.client.Err()
		if f := t.mailbox.take(); f != nil {
			return f, nil
		}
		if lost != nil {
			return nil, lost
		}
		var expired <-chan time.Time
		timed := t.opts.Timeout > 0 && !t.aborting && t.calls.approving.Load() == 0
		if timed {
			expired = time.After(t.left)
		}
		var err error
		began := time.Now()
		select {
		case <-t.mailbox.ready:
		case <-t.calls.approved:
		case <-t.client.Done():
		case <-alarm:
			err = errAlarm
		case <-ctx.Done():
			err = ctx.Err()
		case <-expired:
			err = timedOut(t.opts.Timeout)
		}
		if timed {
			t.left -= time.Since(began)
		}
		if err != nil {
			return nil, err
		}
	}
}

// abort ends the turn and waits for the server to agree, as it would otherwise run the message again
// after a restart. If it does not agree, the connection is given up once no other turn needs it.
func (t *follower) abort() {
	t.aborting = true
	ctx, cancel := context.WithTimeout(context.Background(), abortGrace)
	defer cancel()
	for asked := false; t.progress.stopReason == ""; {
		// Aborting a message that is still queued would leave it there.
		if !asked && t.state.running {
			t.client.send(command{Type: "abort_message", Runtime: t.scope})
			t.calls.cancel()
			asked = true
		}
		if err := t.step(ctx, nil); err != nil {
			t.client.dropWhenIdle(fmt.Errorf("it did not end an aborted turn within %s", abortGrace))
			return
		}
	}
}
