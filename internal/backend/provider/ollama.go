package provider

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"hypervigilant/internal/letta"
	"hypervigilant/internal/problem"
)

type aboutModel struct {
	Model  string `json:"model"`
	Stream bool   `json:"stream"`
}

// CheckTools fails if Ollama says that a model cannot call tools, or does not have it. Others do not say.
func (e Endpoint) CheckTools(ctx context.Context, model letta.Model) error {
	if model.Program() != letta.Ollama {
		return nil
	}
	return e.checkInOllama(ctx, model.Name())
}

func (e Endpoint) checkInOllama(ctx context.Context, name string) error {
	var shown struct{ Capabilities []string }
	err := e.ask(ctx, askTimeout, "/api/show", aboutModel{Model: name}, &shown)
	if r, ok := errors.AsType[*refusal](err); ok && r.status == http.StatusNotFound {
		return problem.New("Run `ollama pull "+name+"`, or set model to one from `ollama list`, with ollama/ in front.", "Ollama does not have the model %s", name)
	}
	if err == nil && shown.Capabilities != nil && !slices.Contains(shown.Capabilities, "tools") {
		return problem.New("Set model to one that can: `ollama show` lists tools among its capabilities.", "%w: %s", letta.ErrNoTools, name)
	}
	return unlessLocked(err)
}

// loadInOllama returns the window of a model, which Ollama settles only as it loads. That is 0 if it does not say.
func (e Endpoint) loadInOllama(ctx context.Context, name string) (window int, err error) {
	if err = e.checkInOllama(ctx, name); err == nil {
		err = e.ask(ctx, loadTimeout, "/api/generate", aboutModel{Model: name}, &struct{}{})
	}
	if _, refused := errors.AsType[*refusal](err); refused {
		return 0, problem.New("If memory is short, lower OLLAMA_CONTEXT_LENGTH or choose a smaller model; otherwise `ollama pull` it again.",
			"Ollama cannot load %s: %.300s", name, err)
	} else if err != nil {
		return 0, err
	}
	running, err := e.runningInOllama(ctx)
	for _, m := range running {
		if m.Name == name || m.Name == name+":latest" {
			return m.Window, nil
		}
	}
	return 0, unlessLocked(err)
}

type loaded struct {
	Name   string `json:"name"`
	Window int    `json:"context_length"`
}

func (e Endpoint) runningInOllama(ctx context.Context) ([]loaded, error) {
	var answer struct{ Models []loaded }
	err := e.ask(ctx, askTimeout, "/api/ps", nil, &answer)
	return answer.Models, err
}
