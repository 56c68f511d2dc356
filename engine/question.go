package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hypervigilant/internal/config"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/route"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
)

// MaxQuestionBytes bounds one message from a person.
const MaxQuestionBytes = 16 << 10

// Question is a message in a person's own words. At most one of File, Name and Finding is set;
// without any it goes to the project's conversation.
type Question struct {
	Text    string
	File    string // a path from the root
	Name    string // a prompt rule's conversation
	Finding string // the id of the finding that it argues with
	Teaches bool   // the person wrote it, so the agent may draw a lesson from it
}

func (q Question) check() error {
	switch {
	case strings.TrimSpace(q.Text) == "":
		return problem.Setup("Give the text as an argument, or on standard input.", "the message is empty")
	case len(q.Text) > MaxQuestionBytes:
		return problem.Setup("Save the text in the project, and ask about that file.", "the message is longer than %d KiB", MaxQuestionBytes>>10)
	}
	return nil
}

// enqueue puts a message into the outbox, and returns its job's id. The slot is that of the process that waits for it, or 0.
func (p *parts) enqueue(ctx context.Context, q Question, slot int) (id int64, err error) {
	if err := q.check(); err != nil {
		return 0, err
	}
	job := store.Job{Trigger: store.Message, Note: p.secrets.Mask("", strings.ToValidUTF8(strings.TrimSpace(q.Text), "\uFFFD")),
		AboutPath: q.File, AboutFinding: q.Finding, Teaches: q.Teaches}
	if job.Route, err = p.routeOf(ctx, q); err != nil {
		return 0, err
	}
	err = p.store.Update(func(tx *store.Tx) error {
		id, err = tx.EnqueueMessage(job, slot)
		return err
	})
	return id, err
}

func (p *parts) routeOf(ctx context.Context, q Question) (string, error) {
	cfg := p.project.Config
	switch {
	case q.Name != "":
		return namedRoute(cfg, q.Name)
	case q.File != "":
		if err := p.checkOpen(ctx, q.File); err != nil || cfg.Routing != config.RoutingPerFile {
			return route.Project, err
		}
		return route.File(q.File), nil
	}
	return route.Project, nil
}

func namedRoute(cfg *config.Config, name string) (string, error) {
	if slices.ContainsFunc(cfg.PromptRules, func(r config.Rule) bool { return r.Conversation == name }) {
		return route.Named(name), nil
	}
	if name == route.Project {
		return name, nil
	}
	return "", problem.Setup("Run `hypervigilant prompts list` for the rules and their conversations.", "no prompt rule has a conversation named %q", name)
}

// checkOpen refuses a file that the agent could not read, and whose name should not go out either.
func (p *parts) checkOpen(ctx context.Context, path string) error {
	if _, err := os.Lstat(filepath.Join(p.project.Root, path)); err != nil {
		return problem.Setup("Give the path of a file in the project.", "cannot ask about %q: %w", path, errors.Unwrap(err))
	}
	reasons, err := p.project.Selection(p.project.Root).Access(p.store).Check(ctx, []string{path})
	if err != nil || reasons[0] == selection.Open {
		return err
	}
	return problem.Setup("The manual's page on permissions says how to open it.", "%q is closed to the agent: %s", path, reasons[0])
}
