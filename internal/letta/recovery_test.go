package letta_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"hypervigilant/internal/letta"
	"hypervigilant/internal/testkit/standin"
	"hypervigilant/internal/tool"
)

// killedAt sends the message "m" to a server that is killed at one point of its turn, and started again.
func killedAt(t *testing.T, point string) *fixture {
	t.Helper()
	var f *fixture
	var once sync.Once
	reach := func(here string) {
		if here == point {
			once.Do(f.rig.Kill)
		}
	}
	f = newOwnFixture(t, func(r standin.Request) standin.Step {
		reach(fmt.Sprint("step ", len(r.Results())+1))
		return noteThenDone(r)
	})
	f.box.approve = func(context.Context, tool.Call) error { reach("approval"); return nil }
	f.box.run = func(context.Context, tool.Call) tool.Result { reach("run"); return tool.Result{Text: "noted"} }
	_, err := f.sendAs(t.Context(), "m", "first")
	wantIs(t, err, letta.ErrDisconnected)
	check(t, f.rig.Start(t.Context()))
	f.dial(0)
	return f
}

func TestSettleServesARerun(t *testing.T) {
	f := killedAt(t, "step 1")
	outcome := f.settle()
	if outcome == nil || outcome.MessageID != "m" || outcome.Reply != "done with first" {
		t.Fatalf("settled to %+v", outcome)
	}
	wantEqual(t, f.last().ToolNames(), []string{"Edit", "Note"})
}

func TestSendAfterAKillGetsItsOwnTurn(t *testing.T) {
	for _, point := range []string{"step 1", "approval", "run", "step 2"} {
		t.Run(point, func(t *testing.T) {
			f := killedAt(t, point)
			f.wantReply("second", "done with second")
			wantEqual(t, f.has("m"), true)
			for _, r := range f.seen() {
				if slices.Contains(r.ToolNames(), "Bash") {
					t.Fatalf("the turn of %q was offered %v", r.Prompt(), r.ToolNames())
				}
			}
		})
	}
}

// Wherever the socket breaks, the look-up after Settle must tell whether the model ever sees the message.
func TestLookUpIsTrueAfterACutAtAnyFrame(t *testing.T) {
	f := newFixture(t, noteThenDone)
	taken := map[string]bool{}
	for n := 0; ; n += 1 + n/8 { // every frame until the message is stored, and fewer after
		id := fmt.Sprint("cut-", n)
		session, err := f.client.Open(t.Context(), f.opts)
		check(t, err)
		f.proxy.CutAfter(n)
		_, err = session.Send(t.Context(), id, id)
		session.Close()
		f.proxy.CutAt(nil)
		if err == nil {
			break
		}
		wantIs(t, err, letta.ErrDisconnected)
		f.dial(0)
		f.settle()
		taken[id] = f.has(id)
	}
	f.dial(0)
	f.wantReply("last", "done with last")
	wantEqual(t, taken["cut-0"], false)
	for id, want := range taken {
		if got := f.has(id); got != want {
			t.Errorf("%s: found = %t at first, and %t in the end", id, want, got)
		}
	}
	for _, r := range f.seen() {
		if found, wasCut := taken[r.Prompt()]; wasCut && !found {
			t.Errorf("%s reached the model, but was not found", r.Prompt())
		}
	}
}

func TestSilentServerIsNoticed(t *testing.T) {
	var f *fixture
	f = newFixture(t, func(standin.Request) standin.Step {
		f.proxy.Silence()
		return standin.Say("unheard")
	})
	f.dial(2 * time.Second)
	f.wantError("hello", letta.ErrDisconnected)
	<-f.client.Done()

	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(50*time.Millisecond, cancel)
	_, err := letta.Dial(ctx, letta.Options{URL: f.proxy.URL + "/ws", Timeout: time.Hour})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("dialling a silent server ended with %v", err)
	}
}
