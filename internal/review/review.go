// Package review sends a commit, a range or the index to the agent and sums up what it found.
// What earlier runs left open is kept in the review's conversations, so a run needs no earlier state.
package review

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"hypervigilant/deliver"
	"hypervigilant/gitwatch"
	"hypervigilant/guard"
	"hypervigilant/internal/change"
	"hypervigilant/internal/event"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/project"
	"hypervigilant/internal/report"
	"hypervigilant/internal/store"
)

// Options says what to review.
type Options struct {
	Range        string // "" is HEAD
	Staged       bool
	Conversation string // "" is the branch
	DryRun       bool
	Events       event.Sink
}

type review struct {
	*session
	subject subject
	prefix  string // of the project, in its repository
	afresh  bool   // no later run will carry on
	report  *report.Report
}

// Run fills in result as far as the review gets. Its outcome is left to its Conclude.
func Run(ctx context.Context, p *project.Project, opts Options, result *report.Report) error {
	repo, err := gitwatch.Open(ctx, p.Root)
	if err != nil {
		return err
	}
	defer repo.Close()
	r := &review{prefix: repo.Prefix, report: result}
	selection := p.Selection(p.Root)
	filter := gitwatch.NewFilter(selection, p.Config.MaxFileSizeBytes)
	if r.subject, err = readSubject(ctx, repo, opts, filter); err != nil {
		return err
	}
	r.describeSubject()

	name, err := r.name(ctx, repo, opts.Conversation)
	if err != nil || len(r.subject.Changes) == 0 && (r.afresh || opts.DryRun) {
		return err
	}
	if r.session, err = open(ctx, p, name, opts.DryRun, opts.Events); err != nil {
		return err
	}
	defer r.close()
	files := guard.New(guard.Options{Root: p.Root, StateDir: p.StateDir, Config: p.Config, Store: r.Store,
		Secrets: r.Secrets, Selection: selection, Events: opts.Events})
	r.Workspace = func(context.Context, *store.Job) (deliver.Workspace, error) {
		return deliver.Workspace{Guard: files, Files: r.subject.files, Skipped: func() []change.Skip { return r.subject.Skipped }}, nil
	}
	return r.run(ctx)
}

func (r *review) name(ctx context.Context, repo *gitwatch.Repo, given string) (name string, err error) {
	if name = given; name == "" {
		name, err = branch(ctx, repo)
	}
	r.report.Conversation = name
	if r.afresh = name == ""; r.afresh {
		name = "detached " + rand.Text()[:8]
	}
	return name, err
}

func (r *review) run(ctx context.Context) error {
	if err := r.prepare(ctx); err != nil {
		return err
	}
	if err := r.Findings.Relocate(r.subject.files, r.subject.Changes); err != nil {
		return err
	}
	err := errors.Join(r.send(ctx), r.describeFindings())
	if r.afresh {
		err = errors.Join(err, r.Store.Update(func(tx *store.Tx) error { return tx.DropFindings(r.memory.name) }))
	}
	return err
}

// prepare connects ahead of the plan, which depends on the model's window.
func (r *review) prepare(ctx context.Context) error {
	switch {
	case r.Backend == nil:
		return nil
	case !r.afresh:
		_, err := r.recall(ctx)
		return err
	}
	return r.ConnectPatiently(ctx)
}

// send stops at the first turn that fails, so that the last message always holds the newest ledger.
func (r *review) send(ctx context.Context) error {
	jobs, err := r.plan()
	if err != nil {
		return err
	}
	for i := range jobs {
		turns, err := r.SendPatiently(ctx, &jobs[i])
		for _, turn := range turns {
			r.report.Usage.Add(turn.Usage)
		}
		if err := cmp.Or(err, r.keep(ctx, jobs[i].Route)); err != nil {
			return err
		}
		if len(turns) == 0 { // a dry run
			continue
		}
		reply := strings.TrimSpace(turns[len(turns)-1].Reply)
		if err := checkComplete(&jobs[i], reply); err != nil {
			return err
		}
		r.report.Summary = strings.TrimSpace(r.report.Summary + "\n\n" + reply)
	}
	return nil
}

// checkComplete is stricter than a watcher needs to be: it must be sure that the changes were read.
func checkComplete(p *store.Job, reply string) error {
	switch {
	case p.Refusals > 0:
		return problem.New("Lower max_batch_bytes, or start afresh with another --conversation.",
			"the model refused the message, and saw only a list of its files")
	case reply == "":
		return problem.New("Run the review again, or choose another model.", "the model ended its turn with an empty reply")
	}
	return nil
}
