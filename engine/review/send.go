package review

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"hypervigilant/deliver"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// IsInconclusive reports a failure after which a review cannot be clean, but its findings still stand.
func IsInconclusive(err error) bool {
	return errors.Is(err, deliver.ErrNoVerdict) || errors.Is(err, deliver.ErrUnread)
}

// send plans every turn before it starts one. They run one at a time and stop at the first that
// fails, so that the last message always holds the newest ledger.
func (r *Review) send(ctx context.Context) error {
	r.FailOn = r.failOn
	var jobs []store.Job
	for _, whole := range deliver.Route(r.Config, store.Job{Trigger: store.Review, Commit: r.subject.Hash, Changes: r.subject.Changes}) {
		parts, err := r.plan(whole)
		if err != nil {
			r.skipUnfinished(r.subject.Changes)
			return err
		}
		jobs = append(jobs, parts...)
	}
	for i := range jobs {
		if _, err := r.takeTurn(ctx, &jobs[i]); err != nil {
			for _, job := range jobs[i:] {
				r.skipUnfinished(job.Changes)
			}
			return err
		}
	}
	return nil
}

// takeTurn delivers one job. Its verdict may be missing, when a finding has settled the review without one.
func (r *Review) takeTurn(ctx context.Context, job *store.Job) (hasVerdict bool, err error) {
	turns, err := r.Deliver(ctx, job)
	for _, turn := range turns {
		r.report.Usage.Add(turn.Usage)
	}
	if err := cmp.Or(err, r.keep(ctx, job.Route)); err != nil {
		return false, err
	}
	if job.Refusals > 0 {
		return false, problem.New("Lower max_batch_bytes, or start afresh with another --conversation.",
			"the model refused the message, and saw only a list of its files")
	}
	last := turns[len(turns)-1]
	prose, _ := deliver.CutVerdict(last.Reply)
	r.report.Summary = strings.TrimSpace(r.report.Summary + "\n\n" + prose)
	return last.Verdict != "", nil
}
