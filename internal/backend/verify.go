package backend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hypervigilant/internal/backend/provider"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/problem"
)

const maxChoices = 5

// ErrNoModel means that the server has no provider, or none that answers.
var ErrNoModel = problem.New("Start the model's provider, or add one with `hypervigilant runtime connect`.", "the server offers no model at all")

// Verify checks that the server has the agent, and the model unless that is empty. It returns the
// model that turns will use.
func (b *Backend) Verify(ctx context.Context, agentID, model string) (used letta.Model, err error) {
	client, err := b.Client(ctx)
	if err != nil {
		return used, err
	}
	agent, err := client.Agent(ctx, agentID)
	if errors.Is(err, letta.ErrAgentNotFound) {
		return used, b.unknownAgent(ctx, client, agentID)
	}
	if err != nil || model == "" {
		return letta.Model{Handle: agent.Model, ContextWindow: agent.LLM.ContextWindow}, err
	}
	return b.VerifyModel(ctx, model)
}

// VerifyModel checks that the server offers a model, which the server itself finds out only in a turn.
func (b *Backend) VerifyModel(ctx context.Context, model string) (used letta.Model, err error) {
	client, err := b.Client(ctx)
	if err != nil {
		return used, err
	}
	models, err := client.Models(ctx)
	if err != nil {
		return used, err
	}
	if found, ok := find(models, model); ok {
		return found, nil
	}
	// A provider that is off offers nothing, whatever the others do.
	added, reachable, err := b.endpoints(ctx, client)
	if endpoint, ok := provider.Find(letta.Model{Handle: model}.Provider(), added); ok && reachable {
		err = endpoint.Check(ctx)
	}
	if err != nil {
		return used, err
	}
	var handles []string
	for _, m := range models {
		handles = append(handles, m.Handle)
	}
	if len(handles) == 0 {
		// The server keeps it to itself when Letta Cloud refuses to list models.
		if _, err := client.Agents(ctx); err != nil {
			return used, err
		}
		// A provider that is not running yet looks the same, so this is worth trying again.
		return used, fmt.Errorf("%w, so not %q", ErrNoModel, model)
	}
	return used, problem.Setup("Set model to one that it offers, such as "+strings.Join(nearest(model, handles), ", ")+".",
		"the server does not offer the model %q", model)
}

func (b *Backend) unknownAgent(ctx context.Context, client *letta.Client, id string) error {
	cure := "Run `hypervigilant init --create-agent` for an agent of your own; the shared configuration stays as it is."
	agents, _ := client.Agents(ctx) // only for the hint
	var choices []string
	for _, agent := range agents {
		choices = append(choices, fmt.Sprintf("%s (%s)", agent.ID, agent.Name))
	}
	if len(choices) > 0 {
		cure += " Or give --agent-id one that is there, such as " + strings.Join(nearest(id, choices), ", ") + "."
	}
	return problem.Setup(cure, "%w on the %s backend: %s", letta.ErrAgentNotFound, b.opts.Connection.Backend, id)
}

// nearest returns the choices that share the most pairs of letters with wanted, so that a name
// finds its handle with or without the provider in front.
func nearest(wanted string, choices []string) []string {
	wanted = strings.ToLower(wanted)
	shared := func(choice string) (pairs int) {
		choice = strings.ToLower(choice)
		for i := 2; i <= len(wanted); i++ {
			if strings.Contains(choice, wanted[i-2:i]) {
				pairs++
			}
		}
		return pairs
	}
	slices.SortStableFunc(choices, func(a, b string) int { return cmp.Or(shared(b)-shared(a), len(a)-len(b)) })
	return choices[:min(len(choices), maxChoices)]
}
