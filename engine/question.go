package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hypervigilant/deliver"
	"hypervigilant/internal/config"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/route"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
)

// MaxQuestionBytes bounds one message from a person.
const MaxQuestionBytes = 16 << 10

// Question is a message in a person's own words. It goes to the conversation that Name
// gives, else to that of its finding or its file, else to the project's.
type Question struct {
	Text    string
	File    string // a path from the root
	Name    string // a prompt rule's conversation, or "project"
	Finding string // the id of the finding that it argues with
	Teaches bool   // the person wrote it, so the agent may draw a lesson from it
}

// Check refuses a text that is empty or too long.
func (q Question) Check() error {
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
	if err := q.Check(); err != nil {
		return 0, err
	}
	job := store.Job{Trigger: store.Message, Note: p.secrets.Mask("", strings.ToValidUTF8(strings.TrimSpace(q.Text), "\uFFFD")),
		Route: route.Project, AboutPath: q.File, Teaches: q.Teaches}
	if err := p.address(ctx, &job, q); err != nil {
		return 0, err
	}
	if p.guest {
		job.Route = deliver.GuestRoute
	} else if job.AboutFinding != "" {
		if _, err := p.findings.Reply(job.AboutFinding, store.Person, job.Note); err != nil {
			return 0, err
		}
	}
	err = p.store.Update(func(tx *store.Tx) error {
		id, err = tx.EnqueueMessage(job, slot)
		return err
	})
	return id, err
}

// address gives a message's job its route, and checks that the agent may hear of what it is about.
func (p *parts) address(ctx context.Context, job *store.Job, q Question) (err error) {
	cfg, about := p.project.Config, q.File
	if q.File != "" {
		if _, err := os.Lstat(filepath.Join(p.project.Root, q.File)); err != nil {
			return problem.Setup("Give the path of a file in the project.", "cannot ask about %q: %w", q.File, errors.Unwrap(err))
		}
	}
	if q.Finding != "" {
		l, err := p.findFinding(ctx, p.store, q.Finding)
		if err != nil {
			return err
		}
		job.AboutFinding, about = l.ID, l.Path
		if route.IsNamed(l.Route) {
			job.Route = l.Route
		}
	}
	if about != "" && cfg.Routing == config.RoutingPerFile && job.Route == route.Project {
		job.Route = route.File(about)
	}
	if q.Name != "" {
		job.Route, err = namedRoute(cfg, q.Name)
	}
	if err != nil || about == "" {
		return err
	}
	return p.checkOpen(ctx, about)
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
	reasons, err := p.project.Selection(p.project.Root).Access(p.store).Check(ctx, []string{path})
	if err != nil || reasons[0] == selection.Open {
		return err
	}
	return problem.Setup("The manual's page on permissions says how to open it.", "%q is closed to the agent: %s", path, reasons[0])
}
