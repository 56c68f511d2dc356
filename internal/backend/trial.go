package backend

import (
	"context"
	"crypto/rand"
	"errors"
	"sync/atomic"
	"time"

	"hypervigilant/internal/letta"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/tool"
)

// TrialTool is the one tool of a trial.
const TrialTool = "Ready"

const (
	trialMessage = "This is a test of the connection, and nothing to remember. Call the tool " + TrialTool + " once, and then reply with one word."
	trialSteps   = 3
)

var howToGetTools = map[letta.Program]string{
	letta.Ollama:   "Set model to a larger one: small models that have tools often fail to use them.",
	letta.LlamaCpp: "Restart llama-server with --jinja, and with a model whose chat template has tools.",
	letta.LMStudio: "Choose a model that LM Studio marks for tool use.",
	"":             "Set model to one that can.",
}

// Try finds out whether a model can review: its window is large enough, it answers, and it calls a tool.
// That takes one short turn, in a conversation that is then archived. An empty handle is the agent's model.
func (b *Backend) Try(ctx context.Context, agentID, handle string, timeout time.Duration) (letta.Model, error) {
	model, err := b.Verify(ctx, agentID, handle)
	if err != nil {
		return model, err
	}
	if model, err = b.Measure(ctx, model); err != nil {
		return model, err
	}
	client, err := b.Client(ctx)
	if err != nil {
		return model, err
	}
	conversation, err := client.CreateConversation(ctx, agentID, "Hypervigilant: a trial of the model", handle)
	if err != nil {
		return model, err
	}
	defer func() { _ = client.Archive(context.WithoutCancel(ctx), conversation) }() // left over, it does no harm

	var tools trialTools
	session, err := client.Open(ctx, letta.SessionOptions{AgentID: agentID, ConversationID: conversation, Window: model.WindowToSet(),
		Tools: &tools, MaxSteps: trialSteps, Timeout: timeout})
	if err != nil {
		return model, err
	}
	defer session.Close()
	_, err = session.Send(ctx, rand.Text(), trialMessage)
	switch {
	case tools.called.Load():
		return model, ctx.Err()
	case err != nil:
		return model, err
	}
	return model, problem.New(howToGetTools[model.Program()], "%w: %s answers, but did not call the one that it was asked to", letta.ErrNoTools, model.Handle)
}

type trialTools struct{ called atomic.Bool }

func (*trialTools) Specs() []tool.Spec {
	return []tool.Spec{{Name: TrialTool, Description: "Shows that you can call a tool.", Parameters: tool.Schema{Type: "object"}}}
}

func (*trialTools) Approve(_ context.Context, call tool.Call) error {
	if call.Name != TrialTool {
		return errors.New("only " + TrialTool + " may be called in this test")
	}
	return nil
}

func (t *trialTools) Run(context.Context, tool.Call) tool.Result {
	t.called.Store(true)
	return tool.Result{Text: "The call worked."}
}
