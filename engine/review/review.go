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
	"hypervigilant/engine/intake"
	"hypervigilant/gitwatch"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/report"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
)

// Options says what to review.
type Options struct {
	Range        string // "" is HEAD
	Staged       bool
	Conversation string // "" is the branch
}

// Review is one run of a review.
type Review struct {
	*session
	subject subject
	access  *selection.Access
	prefix  string // of the project, in its repository
	report  *report.Report
}

// Read finds what is under review, and describes it in result.
func Read(ctx context.Context, repo *gitwatch.Repo, filter gitwatch.Filter, opts Options, result *report.Report) (_ *Review, err error) {
	r := &Review{prefix: repo.Prefix, report: result}
	if r.subject, err = readSubject(ctx, repo, opts, filter); err != nil {
		return nil, err
	}
	r.describeSubject()
	if result.Conversation = opts.Conversation; opts.Conversation == "" {
		result.Conversation, err = branch(ctx, repo)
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
	space := deliver.Workspace{Guard: checkout.Guard, Files: r.subject.files}
	if r.session, err = open(ctx, runner, cmp.Or(r.report.Conversation, "detached "+rand.Text()[:8]), space); err != nil {
		return err
	}
	defer r.close()
	if err := r.prepare(ctx); err != nil {
		return err
	}
	if err := r.Findings.Relocate(r.subject.files, r.subject.Changes); err != nil {
		return err
	}
	err = errors.Join(r.send(ctx), r.describeFindings(ctx))
	if r.IsNameless() {
		err = errors.Join(err, r.Store.Update(func(tx *store.Tx) error { return tx.DropFindings(r.memory.name) }))
	}
	return err
}

// prepare connects ahead of the plan, which depends on the model's window.
func (r *Review) prepare(ctx context.Context) error {
	if r.IsNameless() {
		return deliver.Patiently(ctx, func() error { return r.Connect(ctx) })
	}
	_, err := r.recall(ctx)
	return err
}

// send stops at the first turn that fails, so that the last message always holds the newest ledger.
func (r *Review) send(ctx context.Context) error {
	jobs, err := r.plan()
	if err != nil {
		return err
	}
	for i := range jobs {
		turns, err := r.Deliver(ctx, &jobs[i])
		for _, turn := range turns {
			r.report.Usage.Add(turn.Usage)
		}
		if err := cmp.Or(err, r.keep(ctx, jobs[i].Route)); err != nil {
			return err
		}
		reply := strings.TrimSpace(turns[len(turns)-1].Reply)
		if err := checkComplete(&jobs[i], reply); err != nil {
			return err
		}
		prose, _ := deliver.CutVerdict(reply)
		r.report.Summary = strings.TrimSpace(r.report.Summary + "\n\n" + prose)
	}
	return nil
}

// checkComplete is stricter than a watcher needs to be: it must be sure that the changes were read.
func checkComplete(job *store.Job, reply string) error {
	switch {
	case job.Refusals > 0:
		return problem.New("Lower max_batch_bytes, or start afresh with another --conversation.",
			"the model refused the message, and saw only a list of its files")
	case reply == "":
		return problem.New("Run the review again, or choose another model.", "the model ended its turn with an empty reply")
	}
	return nil
}
