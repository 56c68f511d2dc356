package letta_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"hypervigilant/internal/letta"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/testkit/standin"
)

func TestHistoryIsPaged(t *testing.T) {
	f := newFixture(t, noteThenDone)
	var want []string
	for i := range 55 {
		id := fmt.Sprint("m", i)
		_, err := f.sendAs(t.Context(), id, "text "+id)
		check(t, err)
		want = append(want, "user "+id+" text "+id, "tool_call Note {}", "tool_result ran Note {}", "assistant done with text "+id)
	}
	var got []string
	for m, err := range f.client.Messages(t.Context(), f.opts.ConversationID) {
		check(t, err)
		got = append(got, strings.Join(strings.Fields(fmt.Sprintf("%s %s %s %s %s", m.Kind, m.ID, m.Text, m.Tool, m.Input)), " "))
	}
	slices.Reverse(got)
	wantEqual(t, got, want)
	wantEqual(t, f.has("m0"), true)
	wantEqual(t, f.has("never sent"), false)
}

// The server makes room by summarising old messages, which is no refusal of the new one.
func TestFullHistoryIsCompacted(t *testing.T) {
	f := newFixture(t, standin.Play())
	_, err := f.sendAs(t.Context(), "oldest", "hello")
	check(t, err)
	for range 3 {
		f.wantReply(strings.Repeat("word ", 25_000), "ok")
	}
	shared.scripts.Store(f.opts.AgentID, standin.Play(standin.Fail(400, "maximum context length exceeded")))
	_, err = f.sendAs(t.Context(), "newest", "hello again")
	check(t, err)
	wantEqual(t, f.has("newest"), true)
	wantEqual(t, f.has("oldest"), false)
}

func TestConversationsAreListedInFull(t *testing.T) {
	f := newFixture(t, standin.Play())
	for range 104 {
		f.newConversation()
	}
	check(t, f.client.Keep(t.Context(), f.opts.ConversationID, "kept", ""))
	check(t, f.client.Archive(t.Context(), f.opts.ConversationID))
	all, err := f.client.Conversations(t.Context(), f.opts.AgentID)
	check(t, err)
	wantEqual(t, len(all), 105)
	wantEqual(t, slices.ContainsFunc(all, func(c letta.Conversation) bool {
		return c.ID == f.opts.ConversationID && c.Archived && slices.Equal(c.Tags, []string{"kept"})
	}), true)
}

func TestWhatIsGoneIsNamed(t *testing.T) {
	f := newFixture(t, standin.Play())
	mine := f.opts

	f.opts.ConversationID = "local-conv-999999"
	f.wantError("hello", letta.ErrConversationGone)
	_, err := f.lookUp("m")
	wantIs(t, err, letta.ErrConversationGone)

	f.opts = mine
	f.opts.AgentID, err = f.rig.CreateAgent(t.Context(), "another")
	check(t, err)
	f.wantError("not this agent's conversation", letta.ErrConversationGone)

	f.opts.AgentID = "agent-local-none"
	_, err = f.send("hello")
	wantIs(t, err, letta.ErrAgentNotFound)
	wantEqual(t, problem.IsSetup(err), true)
	_, err = f.client.CreateConversation(t.Context(), f.opts.AgentID, "title", "")
	wantIs(t, err, letta.ErrAgentNotFound)
}

func TestCreatedAgentCannotReflect(t *testing.T) {
	f := newFixture(t, standin.Play())
	agent, err := f.client.Agent(t.Context(), f.opts.AgentID)
	check(t, err)
	for _, want := range []bool{false, true} {
		reflects, err := f.client.Reflects(t.Context(), agent)
		check(t, err)
		wantEqual(t, reflects, want)
		agent.Tags = nil // as for an agent made elsewhere
	}
	f.wantReply("hello", "ok")
	if system := f.last().Messages[0].Text; !strings.Contains(system, "reviewer") {
		t.Errorf("the persona is missing from %q", system)
	}
}
