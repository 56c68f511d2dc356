//go:build live

package backend

import (
	"context"
	"crypto/rand"
	"os"
	"strings"
	"testing"
	"time"

	"hypervigilant/internal/config"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/testkit/standin"
	"hypervigilant/internal/tool"
)

// TestLive spends tokens of a real Letta Cloud agent.
func TestLive(t *testing.T) {
	key, agent := os.Getenv("LETTA_API_KEY"), os.Getenv("HYPERVIGILANT_TEST_AGENT_ID")
	if key == "" || agent == "" {
		t.Fatal("the live suite needs LETTA_API_KEY and HYPERVIGILANT_TEST_AGENT_ID")
	}
	exercise(t, key, agent)
}

// TestRehearsal runs the same steps against the Cloud stand-in.
func TestRehearsal(t *testing.T) {
	model, cloud := scratch(t)
	model.SetScript(func(r standin.Request) standin.Step {
		for _, m := range r.Messages {
			if m.Role == "tool" {
				return standin.Say(m.Text)
			}
		}
		return standin.Use("ReadMarker", "{}")
	})
	t.Run("steps", func(t *testing.T) { exercise(t, standin.CloudKey, cloud.CreateAgent("rehearsal")) })
	if all := cloud.Conversations(); len(all) != 1 || !all[0].Archived {
		t.Errorf("left behind: %+v", all)
	}
}

// marker is a tool whose result the model cannot guess.
type marker string

func (marker) Specs() []tool.Spec {
	return []tool.Spec{{Name: "ReadMarker", Description: "Returns the marker.", Parameters: tool.Schema{Type: "object"}}}
}
func (marker) Approve(context.Context, tool.Call) error     { return nil }
func (m marker) Run(context.Context, tool.Call) tool.Result { return tool.Result{Text: string(m)} }

// exercise has the agent use a tool of ours, and remember its result across a restart of the server.
func exercise(t *testing.T, key, agent string) {
	b, client := connect(t, config.BackendCloud, key)
	_, err := b.Verify(t.Context(), agent, "")
	check(t, err)
	conversation, err := client.CreateConversation(t.Context(), agent, "Hypervigilant live test", "")
	check(t, err)
	t.Cleanup(func() {
		client, err := b.Client(context.Background())
		check(t, err)
		check(t, client.Archive(context.Background(), conversation))
	})

	secret := rand.Text()
	for _, text := range []string{"Call ReadMarker, and reply with what it returns.", "Repeat the marker without calling a tool."} {
		session, err := client.Open(t.Context(), letta.SessionOptions{
			AgentID: agent, ConversationID: conversation, Tools: marker(secret), MaxSteps: 10, Timeout: 3 * time.Minute,
		})
		check(t, err)
		id := rand.Text()
		outcome, err := session.Send(t.Context(), id, text)
		session.Close()
		if err != nil || !strings.Contains(outcome.Reply, secret) || outcome.Usage.Total == 0 {
			t.Fatalf("%s: got %+v, %v", text, outcome, err)
		}

		client.Close()
		client, err = b.Client(t.Context())
		check(t, err)
		if found, err := client.HasMessage(t.Context(), conversation, id); !found {
			t.Fatalf("the message is not in the conversation: %v", err)
		}
	}
}
