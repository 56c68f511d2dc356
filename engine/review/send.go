package review

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"hypervigilant/deliver"
	"hypervigilant/internal/change"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/report"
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
	wholes, marks := r.uncovered(ctx)
	err := r.forgetOtherMarks(ctx, marks)
	var jobs []store.Job
	for _, whole := range wholes {
		parts, planErr := r.plan(whole)
		jobs, err = append(jobs, parts...), cmp.Or(err, planErr)
	}
	if err != nil {
		r.skipUnfinished(r.subject.Changes)
		return err
	}
	for i := range jobs {
		hasVerdict, err := r.takeTurn(ctx, &jobs[i])
		if err != nil {
			for _, job := range jobs[i:] {
				r.skipUnfinished(job.Changes)
			}
			return err
		}
		route := jobs[i].Route
		r.cover(ctx, route, finished(jobs[i:], marks[route], hasVerdict))
	}
	return nil
}

// uncovered is a job for each route, without what earlier runs reviewed there. The marks are those of all changes.
func (r *Review) uncovered(ctx context.Context) (wholes []store.Job, marks map[string]map[string]string) {
	marks, sent := map[string]map[string]string{}, map[string]bool{}
	all := store.Job{Trigger: store.Review, Commit: r.subject.Hash, Changes: r.subject.Changes, Note: r.subject.note(r.Secrets),
		LeftOut: deliver.LeftOut(ctx, r.access, r.subject.Skipped, r.subject.scope.neverExcluded(r.subject.Unselected))}
	for _, whole := range deliver.Route(r.Config, all) {
		marks[whole.Route] = r.marks(ctx, &whole)
		whole.Changes = slices.DeleteFunc(slices.Clone(whole.Changes), func(c change.Change) bool {
			return r.isCovered(whole.Route, marks[whole.Route][c.Path])
		})
		for _, c := range whole.Changes {
			sent[c.Path] = true
		}
		wholes = append(wholes, whole)
	}
	for _, c := range r.subject.Changes {
		if why := r.writer.Shortened(c); why != "" {
			r.skip(c.Path, why+", so it was only named to the agent")
		} else if !sent[c.Path] && !sent[c.From()] {
			r.skip(c.Path, report.ReviewedEarlier)
		}
	}
	return wholes, marks
}

// finished lists the marks that the first of jobs has earned. A file that goes on in the next job
// must wait for it, and one with any part that got no verdict loses its mark.
func finished(jobs []store.Job, marks map[string]string, hasVerdict bool) (earned []string) {
	for _, c := range jobs[0].Changes {
		goesOn := len(jobs) > 1 && jobs[1].Route == jobs[0].Route && jobs[1].Changes[0].Path == c.Path
		if !hasVerdict {
			delete(marks, c.Path)
		} else if mark, ok := marks[c.Path]; ok && !goesOn {
			earned = append(earned, mark)
		}
	}
	return earned
}

// takeTurn delivers one job. Its verdict may be missing, when a finding has settled the review without one.
func (r *Review) takeTurn(ctx context.Context, job *store.Job) (hasVerdict bool, err error) {
	turns, err := r.Deliver(ctx, job)
	for _, turn := range turns {
		r.report.Usage.Add(turn.Usage)
	}
	// Without a verdict, the reply may be all that there is of an objection.
	if len(turns) > 0 && (err == nil || IsInconclusive(err)) {
		prose, _ := deliver.CutVerdict(turns[len(turns)-1].Reply)
		r.report.Summary = strings.TrimSpace(r.report.Summary + "\n\n" + prose)
	}
	if err := cmp.Or(err, r.writeServer(ctx, job.Route)); err != nil {
		return false, err
	}
	if job.Refusals > 0 {
		return false, problem.New("Lower max_batch_bytes, or start afresh with another --conversation.",
			"the model refused the message, and saw only a list of its files")
	}
	return turns[len(turns)-1].Verdict != "", nil
}
