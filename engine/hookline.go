package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"hypervigilant/hooks"
	"hypervigilant/internal/git"
	"hypervigilant/internal/store"
)

// refreshHookLine brings the line that the hook prints up to date, after a change made outside a run.
func (e *Engine) refreshHookLine(ctx context.Context, st *store.Store) {
	if queue := e.installedQueue(); queue != nil {
		if repo, err := e.repository(); err == nil {
			e.setHookLine(ctx, queue, st, repo, e.Project().CheckTrust())
		}
	}
}

// updateHookLine takes what keeps the queue from being read, if anything does.
func (r *run) updateHookLine(ctx context.Context, obstacle error) {
	if r.queue == nil {
		return
	}
	if obstacle != nil {
		if entries, _ := r.queue.Pending(); len(entries) == 0 || isFatal(obstacle) || errors.Is(obstacle, errStartOver) {
			obstacle = nil
		}
	}
	// Counting the open findings reads their files, which is too slow for every step.
	news := fmt.Sprint(r.attemptsEnded.Load(), r.outbox.Failure(), obstacle)
	if news == r.hookNews {
		return
	}
	r.hookNews = news
	r.setHookLine(ctx, r.queue, r.store, r.checkout.Git(), obstacle)
}

// setHookLine gives up quietly: the line is a courtesy, and `status` has the same facts.
func (e *Engine) setHookLine(ctx context.Context, queue *hooks.Project, st *store.Store, repo *git.Repo, obstacle error) {
	if !queue.Installed() {
		return
	}
	jobs, jobsErr := st.Jobs()
	findings, openErr := e.listFindings(context.WithoutCancel(ctx), st, repo, false)
	readOnly, readOnlyErr := st.Setting(readOnlyKey)
	if errors.Join(jobsErr, openErr, readOnlyErr) != nil {
		return
	}
	p, open := e.Project(), len(findings)
	var parts []string
	if obstacle != nil {
		parts = append(parts, hooks.Waiting(hooks.Reason(obstacle)))
	} else if reason := commitProblem(jobs); reason != "" {
		parts = append(parts, hooks.Waiting(hooks.Reason(errors.New(reason))))
	}
	if p.Withheld != "" {
		parts = append(parts, p.Withheld)
	}
	if open == 1 {
		parts = append(parts, "1 finding is open; see `hypervigilant findings`.")
	} else if open > 1 {
		parts = append(parts, fmt.Sprintf("%d findings are open; see `hypervigilant findings`.", open))
	}
	if p.Config.Worktree.Enabled && readOnly != "" {
		parts = append(parts, "The last review was read-only: "+readOnly)
	}
	_ = queue.SetNotice(strings.Join(parts, " "))
}

// commitProblem is the failure that stands at or before the outbox's first commit.
func commitProblem(jobs []store.Job) (reason string) {
	for _, job := range jobs {
		if reason == "" {
			reason = job.Problem
		}
		if job.Trigger == store.Commit && reason != "" {
			return reason
		}
	}
	return ""
}
