// Package review sends a commit, a range, the index or the working tree to the agent, and sums up what it found.
// What earlier runs left open is kept in the review's conversations, so a run needs no earlier state.
package review

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"

	"hypervigilant/deliver"
	"hypervigilant/deliver/prompt"
	"hypervigilant/engine/intake"
	"hypervigilant/engine/project"
	"hypervigilant/gitwatch"
	"hypervigilant/internal/event"
	"hypervigilant/internal/report"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/selection"
)

// Options says what to review.
type Options struct {
	Range        string // "" is HEAD
	Staged       bool
	Dirty        bool   // the working tree, against HEAD or the base of Range
	FailOn       string // the lowest severity that fails the review
	About        string // what the changes are for, such as a pull request's description
	Conversation string // "" is the branch
}

// Review is one run of a review.
type Review struct {
	*session
	subject subject
	access  *selection.Access
	writer  *prompt.Writer
	lessons []event.Lesson
	prefix  string // of the project, in its repository
	report  *report.Report
	failOn  string
	secrets *secret.Filter
	skipped map[string]bool // the files that the report names as not reviewed
}

// Read finds what is under review, and describes it in result. For opts.Dirty, repo comes from AllAdded.
func Read(ctx context.Context, p *project.Project, repo *gitwatch.Repo, access *selection.Access, opts Options, result *report.Report) (_ *Review, err error) {
	r := &Review{prefix: repo.Prefix, report: result, failOn: opts.FailOn, secrets: p.Secrets(), skipped: map[string]bool{}}
	if r.subject, err = readSubject(ctx, repo, access, p.Config, opts); err != nil {
		return nil, err
	}
	r.describeSubject()
	if result.Conversation = opts.Conversation; opts.Conversation == "" {
		result.Conversation, err = repo.Branch(ctx)
	}
	if err = cmp.Or(err, r.checkReadable()); err != nil {
		r.skipUnfinished(r.subject.Changes)
	}
	return r, err
}

// IsEmpty reports that no changed file is selected.
func (r *Review) IsEmpty() bool { return len(r.subject.Changes) == 0 }

// IsNameless reports a review that carries on no earlier run, and that no later run will carry on.
func (r *Review) IsNameless() bool { return r.report.Conversation == "" }

// Run sends the changes, and adds what is open afterwards to the result.
func (r *Review) Run(ctx context.Context, runner *deliver.Runner, checkout *intake.Folder) (err error) {
	r.access = checkout.Guard.Access()
	tree, err := r.tree(ctx, checkout)
	if err != nil {
		return err
	}
	space := deliver.Workspace{Guard: checkout.Guard, Files: r.subject.files, Branch: tree.Branch, Base: func(string) fs.FS { return r.subject.base }}
	if r.session, err = open(ctx, runner, cmp.Or(r.report.Conversation, "detached "+rand.Text()[:8]), space); err != nil {
		return err
	}
	defer r.close()
	if err := r.prepare(ctx); err != nil {
		return err
	}
	r.writer = r.Writer(space)
	if r.lessons, err = r.Store.Lessons(); err != nil {
		return err
	}
	if r.subject.staged {
		r.Findings.JudgeStaged(r.subject.Base)
	}
	if err := r.Findings.Follow(tree); err != nil {
		return err
	}
	err = errors.Join(r.send(ctx), r.describeFindings(ctx, tree))
	if r.IsNameless() {
		err = errors.Join(err, r.Findings.Forget())
	}
	return err
}

// prepare connects ahead of the plan, which depends on the model's window.
func (r *Review) prepare(ctx context.Context) error {
	if r.IsNameless() {
		return deliver.Patiently(ctx, func() error { return r.Connect(ctx) })
	}
	return r.load(ctx)
}
