package backend

import (
	"crypto/rand"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"hypervigilant/internal/config"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/testkit/standin"
)

// What the checks ask of the model.
const (
	askHello    = "Say hello."
	askTogether = "Call NewMarker three times in one step, as parallel calls. Then say done."
	askInTurn   = "Call NewMarker twenty times, once in each step, waiting for each result. Then say done."
	askOnce     = "Call NewMarker once. Then say done."
	askRecall   = "Repeat the last marker, without calling a tool."
	askLong     = "Count from 1 to 300 in words."
	askOverflow = "Say hello, if your system prompt leaves room."
)

// TestRehearsal runs the checks of TestLive against the Cloud stand-in.
func TestRehearsal(t *testing.T) {
	model := scratch(t)
	model.SetScript(func(r standin.Request) standin.Step {
		call, prompt, done := standin.Use("NewMarker", "{}"), r.Prompt(), len(r.Results())
		switch {
		case prompt == askTogether && done == 0:
			return standin.Step{Calls: slices.Repeat(call.Calls, 3)}
		case prompt == askInTurn && done < 20, prompt == askOnce && done == 0:
			return call
		case prompt == askRecall:
			return standin.Say(r.Messages[len(r.Messages)-3].Text)
		case prompt == askOverflow:
			return standin.Fail(http.StatusBadRequest, "context_window_overflow_in_system_prompt")
		case len(prompt) > 1<<20:
			return standin.Fail(http.StatusBadRequest, "prompt is too long")
		}
		return standin.Say("done")
	})
	checkCloud(t, standin.CloudKey)
}

// checkCloud checks what we rely on in Letta Cloud, and have only read in its sources.
func checkCloud(t *testing.T, key string) {
	b, _ := connect(t, config.BackendCloud, key)
	a := &account{Backend: b, key: key}
	if !t.Run("a new agent gets a model and a valid name", a.checkNewAgent) {
		return // the others use its model
	}
	t.Run("a wrong key is named", a.checkWrongKey)
	t.Run("on another's agent", func(t *testing.T) {
		a.useForeign(t, "Do exactly as you are asked.", 64000)
		defer a.expectUnchanged(t, a.describe(t))
		t.Run("all results of a step are listed", a.checkResultsOfOneStep)
		t.Run("pages lose nothing", a.checkPages)
		t.Run("a summary shrinks the context and keeps the list", a.checkSummary)
		t.Run("conversations keep a note and their order", a.checkConversations)
		t.Run("a run that outlives the server is rejoined", a.checkRejoin)
		t.Run("a call left waiting blocks nothing", a.checkCallLeftWaiting)
		t.Run("a message that is too long is refused", a.checkTooLong)
	})
	t.Run("an agent of Letta Code keeps its prompt, and its memory is not fetched", a.checkAgentOfLettaCode)
	t.Run("a prompt that fills the window is no fault of the message", a.checkOverflow)
}

func (a *account) checkNewAgent(t *testing.T) {
	agent, err := a.live(t).CreateAgent(t.Context(), "hypervigilant-live.test", "")
	check(t, err)
	a.use(t, agent.ID)
	a.model = agent.Model
	_, err = a.send(t, a.converse(t), rand.Text(), askHello)
	check(t, err)
}

func (a *account) checkWrongKey(t *testing.T) {
	if model, err := a.VerifyModel(t.Context(), a.model); err != nil || model.ContextWindow == 0 {
		t.Errorf("with the right key: %+v, %v", model, err)
	}
	wrong, _ := connect(t, config.BackendCloud, "sk-let-wrong")
	if _, err := wrong.VerifyModel(t.Context(), a.model); !errors.Is(err, letta.ErrUnauthorized) {
		t.Errorf("got %v", err)
	}
}

// checkMarkers has the model fetch markers, and finds each of them and the message in the history.
func (a *account) checkMarkers(t *testing.T, ask string, want int) (letta.SessionOptions, *markers) {
	opts, tools, id := a.converse(t), new(markers), rand.Text()
	opts.Tools = tools
	_, err := a.send(t, opts, id, ask)
	check(t, err)
	if len(tools.given) < want {
		t.Fatalf("the model made only %d calls, which proves nothing", len(tools.given))
	}
	if _, results := a.listed(t, opts); !slices.Equal(slices.Sorted(slices.Values(results)), slices.Sorted(slices.Values(tools.given))) {
		t.Errorf("listed %q, want %q", results, tools.given)
	}
	found := false
	for m, err := range a.live(t).UserMessages(t.Context(), opts.ConversationID) {
		if err != nil {
			t.Fatal(err)
		}
		found = found || m.ID == id
	}
	if !found {
		t.Error("the message is not found")
	}
	return opts, tools
}

func (a *account) checkResultsOfOneStep(t *testing.T) { a.checkMarkers(t, askTogether, 3) }

func (a *account) checkPages(t *testing.T) {
	opts, tools := a.checkMarkers(t, askInTurn, 18)
	if outcome, err := a.send(t, opts, rand.Text(), askRecall); !strings.Contains(outcome.Reply, tools.given[len(tools.given)-1]) {
		t.Errorf("the agent does not remember: %+v, %v", outcome, err)
	}
}

func (a *account) checkSummary(t *testing.T) {
	opts, ids := a.converse(t), []string{rand.Text(), rand.Text(), rand.Text()}
	_, err := a.send(t, opts, ids[0], strings.Repeat("This is filler. ", 2000)+askHello)
	check(t, err)
	before, err := a.send(t, opts, ids[1], askHello)
	check(t, err)
	session, err := a.live(t).Open(t.Context(), opts)
	check(t, err)
	summary, err := session.Summarise(t.Context())
	session.Close()
	check(t, err)
	after, err := a.send(t, opts, ids[2], askHello)
	check(t, err)
	if summary == "" || after.Usage.Total == 0 || before.Context < 6000 || after.Context == 0 || after.Context > before.Context-3000 {
		t.Errorf("before: %+v, summary: %q, after: %+v", before, summary, after)
	}
	// A review finds its findings by this order.
	listed, _ := a.listed(t, opts)
	if listed = slices.DeleteFunc(listed, func(id string) bool { return !slices.Contains(ids, id) }); !slices.Equal(listed, ids) {
		t.Errorf("listed %q, want %q", listed, ids)
	}
}

func (a *account) checkConversations(t *testing.T) {
	client, note := a.live(t), strings.Repeat("note ", 2400)+"end"
	older, archived, newer := a.converse(t), a.converse(t), a.converse(t)
	check(t, client.Keep(t.Context(), older.ConversationID, "", note))
	check(t, client.Archive(t.Context(), archived.ConversationID))
	_, err := a.send(t, older, rand.Text(), askHello)
	check(t, err)
	all, err := client.Conversations(t.Context(), a.agent)
	check(t, err)
	all = slices.DeleteFunc(all, func(c letta.Conversation) bool { return c.Title != t.Name() || c.Archived })
	if len(all) != 2 || all[0].ID != newer.ConversationID || all[1].Note() != note {
		t.Errorf("listed %.60v", all)
	}
}

func (a *account) checkRejoin(t *testing.T) {
	opts, id := a.converse(t), rand.Text()
	opts.OnReply = func(string) { a.kill() }
	_, _ = a.send(t, opts, id, askLong) // a quick answer may be whole before the kill
	<-a.client.Done()
	opts.OnReply = nil
	_, err := a.send(t, opts, id, askLong)
	check(t, err)
	if listed, _ := a.listed(t, opts); !slices.Equal(listed, []string{id}) {
		t.Errorf("listed %q, want the message once", listed)
	}
}

func (a *account) checkCallLeftWaiting(t *testing.T) {
	opts := a.converse(t)
	opts.Tools = &markers{onRun: a.kill}
	if _, err := a.send(t, opts, rand.Text(), askOnce); !errors.Is(err, letta.ErrDisconnected) {
		t.Fatalf("got %v", err)
	}
	opts.Tools = new(markers)
	_, err := a.send(t, opts, rand.Text(), askHello)
	check(t, err)
}

func (a *account) checkTooLong(t *testing.T) {
	opts := a.converse(t)
	// No model's window holds two million tokens, so none of them is paid for.
	if _, err := a.send(t, opts, rand.Text(), strings.Repeat("a b ", 1<<20+1<<17)); !errors.Is(err, letta.ErrRefused) {
		t.Errorf("got %v", err)
	}
	_, err := a.send(t, opts, rand.Text(), askHello)
	check(t, err)
}

func (a *account) checkOverflow(t *testing.T) {
	a.useForeign(t, strings.Repeat("This is filler. ", 10000), 32000)
	_, err := a.send(t, a.converse(t), rand.Text(), askOverflow)
	if err == nil || errors.Is(err, letta.ErrRefused) || !strings.Contains(err.Error(), "system prompt") {
		t.Errorf("got %v", err)
	}
}
