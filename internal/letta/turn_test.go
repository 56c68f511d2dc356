package letta_test

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"hypervigilant/internal/event"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/testkit/standin"
	"hypervigilant/internal/tool"
)

func TestToolsRunHereAfterApproval(t *testing.T) {
	first := standin.Use("Edit", editArguments)
	first.Text = "Looking."
	steps := []standin.Step{first, standin.Use("Note", "{}"), standin.Use("Bash", `{"command":"true","description":"x"}`), standin.Say("Done.")}
	for i := range steps {
		steps[i].Tokens = 100
	}
	f := newFixture(t, standin.Play(steps...))
	var approved []string
	f.box.approve = func(_ context.Context, call tool.Call) error {
		if approved = append(approved, call.Name); call.Name == "Note" {
			return errors.New("the person said no")
		}
		return nil
	}
	var streamed string
	f.opts.OnReply, f.opts.MaxSteps = func(text string) { streamed += text }, 4

	outcome := f.wantReply("hello", "Looking.\nDone.")
	wantEqual(t, streamed, outcome.Reply)
	wantEqual(t, outcome.ToolCalls, 3)
	wantEqual(t, outcome.Usage, event.Usage{Prompt: 400, Completion: 40, Total: 440})
	wantEqual(t, approved, []string{"Edit", "Note"})
	wantEqual(t, f.seen()[0].ToolNames(), []string{"Edit", "Note"})
	for i, want := range []string{"ran Edit " + editArguments, "the person said no", "Bash"} {
		if got := f.last().Results()[i]; !strings.Contains(got, want) {
			t.Errorf("result %d is %q, want %q in it", i, got, want)
		}
	}
}

func TestOfferedToolsFollowTheSession(t *testing.T) {
	f := newFixture(t, standin.Play())
	f.opts.Builtins = []string{"TaskList"}
	f.wantReply("one", "ok")
	wantEqual(t, f.last().ToolNames(), []string{"Edit", "Note", "TaskList"})
	f.opts.Tools, f.opts.Builtins = nil, nil
	f.wantReply("two", "ok")
	wantEqual(t, f.last().ToolNames(), []string{})
}

func TestLaterTurnsSkipTheSetUp(t *testing.T) {
	f := newFixture(t, noteThenDone)
	f.opts.Model = standin.SmallHandle
	f.wantReply("one", "done with one")
	f.proxy.CutAt(func(frame standin.Frame) bool {
		return !frame.FromServer && (bytes.Contains(frame.Text, []byte("runtime_start")) || bytes.Contains(frame.Text, []byte("update_model")))
	})
	f.wantReply("two", "done with two")
	f.wantReply("three", "done with three")
	wantEqual(t, f.last().Model, "stand-in-small")

	agent, err := f.client.Agent(t.Context(), f.opts.AgentID)
	check(t, err)
	wantEqual(t, agent.Model, standin.Handle)
	f.opts.ConversationID = "default"
	f.wantError("would change the agent's model", letta.ErrConversationGone)
}

func TestCutStreamIsNotDoubled(t *testing.T) {
	f := newFixture(t, standin.Play(standin.Step{Text: "The fir", Cut: true}, standin.Say("The first line.")))
	f.wantReply("hello", "The first line.")
}

func TestEmptyReplyFails(t *testing.T) {
	f := newFixture(t, standin.Play(standin.Step{}, standin.Use("Note", "{}"), standin.Step{}))
	f.wantError("says nothing", letta.ErrEmptyReply)
	f.wantReply("only calls a tool", "")
}

func TestOversizedMessageIsRefused(t *testing.T) {
	f := newFixture(t, standin.Play())
	f.wantReply("before", "ok")
	f.wantError(strings.Repeat("word ", 120_000), letta.ErrRefused)
	f.wantReply("after", "ok")
}

func TestModelFailuresCanBeTriedAgain(t *testing.T) {
	f := newFixture(t, standin.Play(standin.Fail(401, "bad key"), standin.Fail(429, "slow down"), standin.Fail(500, "broken")))
	for _, want := range []string{"bad key", "slow down", "broken"} {
		_, err := f.sendAs(t.Context(), want, "hello")
		if err == nil || !strings.Contains(err.Error(), want) || problem.IsSetup(err) || errors.Is(err, letta.ErrRefused) {
			t.Fatalf("got %v, want a passing failure that says %q", err, want)
		}
		wantEqual(t, f.has(want), true)
	}
	f.wantReply("again", "ok")
}

func TestRepeatedIDRunsNothing(t *testing.T) {
	f := newFixture(t, standin.Play())
	_, err := f.sendAs(t.Context(), "same", "one")
	check(t, err)
	_, err = f.sendAs(t.Context(), "same", "two")
	wantIs(t, err, letta.ErrDuplicate)
	wantEqual(t, len(f.seen()), 1)
}

func TestStepLimit(t *testing.T) {
	f := newFixture(t, func(r standin.Request) standin.Step {
		if r.Prompt() == "loop" {
			return standin.Use("Note", "{}")
		}
		return standin.Say("ok")
	})
	f.opts.MaxSteps = 3
	f.wantError("loop", letta.ErrStepLimit)
	wantEqual(t, len(f.seen()), 3)
	f.wantReply("next", "ok")
}

func TestSilentModelTimesOut(t *testing.T) {
	release := make(chan struct{})
	f := newFixture(t, standin.Play(standin.Step{Text: "late", Hold: release}))
	f.opts.Timeout = time.Second
	f.wantError("hello", letta.ErrTimeout)

	close(release)
	f.opts.Timeout = time.Minute
	f.dial(0)
	f.settle()
	if _, err := f.send("next"); err != nil || f.last().Prompt() != "next" {
		t.Fatalf("the next turn: %v", err)
	}
}

func TestWaitingForAPersonIsNotTimed(t *testing.T) {
	f := newFixture(t, noteThenDone)
	f.wantReply("warm", "done with warm")
	f.opts.Timeout = 3 * time.Second
	f.dial(f.opts.Timeout) // pings must keep the socket alive too
	f.box.approve = func(context.Context, tool.Call) error {
		time.Sleep(f.opts.Timeout + 200*time.Millisecond)
		return nil
	}
	f.wantReply("slow", "done with slow")
}

func TestCancelAbortsCleanly(t *testing.T) {
	for _, at := range []string{"approval", "run"} {
		t.Run(at, func(t *testing.T) {
			f := newOwnFixture(t, standin.Play(standin.Use("Note", "{}")))
			ctx, cancel := context.WithCancel(t.Context())
			var returned atomic.Bool
			interrupt := func(ctx context.Context) {
				cancel()
				<-ctx.Done()
				returned.Store(true)
			}
			if at == "approval" {
				f.box.approve = func(ctx context.Context, _ tool.Call) error { interrupt(ctx); return ctx.Err() }
			} else {
				f.box.run = func(ctx context.Context, _ tool.Call) tool.Result { interrupt(ctx); return tool.Result{} }
			}
			_, err := f.sendAs(ctx, "m", "hello")
			wantIs(t, err, context.Canceled)
			wantEqual(t, returned.Load(), true)
			check(t, f.client.Err())

			f.rig.Kill()
			check(t, f.rig.Start(t.Context()))
			f.dial(0)
			wantEqual(t, f.settle(), (*letta.Outcome)(nil))
			wantEqual(t, len(f.seen()), 1)
			f.wantReply("next", "ok")
		})
	}
}
