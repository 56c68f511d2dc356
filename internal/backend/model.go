package backend

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"hypervigilant/internal/backend/provider"
	"hypervigilant/internal/config"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/problem"
)

// minRoom is the fewest tokens that hold the tools, the brief, a change and the work on it.
const minRoom = 8192

var howToWiden = map[letta.Program]string{
	letta.Ollama:   "Restart Ollama with OLLAMA_CONTEXT_LENGTH=32768, or raise the context length in its settings.",
	letta.LlamaCpp: "Restart llama-server with --ctx-size 32768 --parallel 1.",
	letta.LMStudio: "Load the model in LM Studio with a context length of 32768.",
	"":             "Set model to one with a larger window.",
}

// Measure brings the window of a verified model up to date. It fails while the model's provider is
// known to be unable to serve it, or serves too small a window. That is put right elsewhere, so it is worth trying again.
func (b *Backend) Measure(ctx context.Context, model letta.Model) (letta.Model, error) {
	client, err := b.Client(ctx)
	if err != nil || !client.IsLocal() {
		return model, err
	}
	if model, err = b.askProvider(ctx, client, model); err != nil {
		return model, err
	}
	// The server knows the window of a model that is loaded, except behind a Compatible endpoint.
	if model.IsSerial() && !model.Measured && model.Behind == "" {
		current, err := client.Models(ctx)
		if err != nil {
			return model, err
		}
		if now, ok := find(current, model.Handle); ok {
			model = now
		}
	}
	if room := model.Room(); room > 0 && room < minRoom {
		return model, problem.New(howToWiden[model.Program()], "%s has a window of %s tokens, and a review needs %s",
			model.Handle, humanize.Comma(int64(model.ContextWindow)), humanize.Comma(int64(minRoom+model.Margin())))
	}
	return model, nil
}

// askProvider leaves a model as it is when its provider cannot be asked.
func (b *Backend) askProvider(ctx context.Context, client *letta.Client, model letta.Model) (letta.Model, error) {
	added, reachable, err := b.endpoints(ctx, client)
	if endpoint, ok := provider.Find(model.Provider(), added); ok && reachable {
		return endpoint.Measure(ctx, model)
	}
	return model, err
}

// endpoints are reachable only beside a server of our own: a remote one has its own localhost.
func (b *Backend) endpoints(ctx context.Context, client *letta.Client) (added map[string]string, reachable bool, err error) {
	if b.opts.Connection.Backend != config.BackendLocal {
		return nil, false, nil
	}
	added, err = client.Endpoints(ctx)
	return added, err == nil, err
}

// CheckProviders says why a provider of the local agent store offers no model, or is nil.
func (b *Backend) CheckProviders(ctx context.Context) error {
	client, err := b.Client(ctx)
	if err != nil {
		return err
	}
	added, _, err := b.endpoints(ctx, client)
	for _, name := range slices.Sorted(maps.Keys(added)) {
		if endpoint, ok := provider.Find(name, added); ok && err == nil {
			err = endpoint.Check(ctx)
		}
	}
	return err
}

// Candidates lists the handles that a new agent on a local agent store could have. Those that are known to
// lack tools are left out, unless there are no others.
func (b *Backend) Candidates(ctx context.Context) ([]string, error) {
	client, err := b.Client(ctx)
	if err != nil {
		return nil, err
	}
	models, err := client.Models(ctx)
	if err != nil {
		return nil, err
	}
	added, reachable, err := b.endpoints(ctx, client)
	var able, unable []string
	for _, model := range models {
		endpoint, ok := provider.Find(model.Provider(), added)
		switch {
		case strings.Contains(model.Handle, "embed"): // Ollama lists those too, and they cannot chat
		case ok && reachable && endpoint.CheckTools(ctx, model) != nil:
			unable = append(unable, model.Handle)
		default:
			able = append(able, model.Handle)
		}
	}
	switch {
	case len(able) > 0:
		return able, err
	case len(unable) > 0:
		return unable, err
	}
	return nil, cmp.Or(b.CheckProviders(ctx), ErrNoModel)
}

// find takes a name without a tag as Ollama does.
func find(models []letta.Model, handle string) (letta.Model, bool) {
	for _, m := range models {
		if m.Handle == handle || m.Program() == letta.Ollama && m.Handle == handle+":latest" {
			m.Handle = handle
			return m, true
		}
	}
	return letta.Model{}, false
}
