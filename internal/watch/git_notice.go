package watch

import (
	"errors"
	"fmt"
	"strings"

	"hypervigilant/hooks"
	"hypervigilant/internal/project"
	"hypervigilant/internal/store"
)

// readOnlyKey holds why the last commit's turn could not write to the worktree.
const readOnlyKey = "worktree_read_only"

// RefreshNotice brings the hook's line up to date, after a change made outside a run.
func RefreshNotice(p *project.Project, st *store.Store) {
	if queue, err := hooks.Find(p.Root, p.Config.File); err == nil {
		setNotice(queue, st, p.Config.Worktree.Enabled, queue.CheckPin(p.Config))
	}
}

// updateNotice takes what keeps the queue from being read, if anything does.
func (l *loop) updateNotice(obstacle error) {
	if l.queue == nil || l.DryRun {
		return
	}
	if entries, _ := l.queued(); len(entries) == 0 {
		obstacle = nil
	}
	setNotice(l.queue, l.store, l.project.Config.Worktree.Enabled, obstacle)
}

// setNotice gives up quietly: the line is a courtesy, and `status` has the same facts.
func setNotice(queue *hooks.Project, st *store.Store, worktree bool, obstacle error) {
	if !queue.Installed() {
		return
	}
	jobs, jobsErr := st.Jobs()
	open, openErr := st.CountOpenFindings()
	readOnly, readOnlyErr := st.Setting(readOnlyKey)
	if errors.Join(jobsErr, openErr, readOnlyErr) != nil {
		return
	}
	var parts []string
	if obstacle != nil {
		parts = append(parts, hooks.Waiting(hooks.Reason(obstacle)))
	} else if reason := commitProblem(jobs); reason != "" {
		parts = append(parts, hooks.Waiting(hooks.Reason(errors.New(reason))))
	}
	if open == 1 {
		parts = append(parts, "1 finding is open; see `hypervigilant findings`.")
	} else if open > 1 {
		parts = append(parts, fmt.Sprintf("%d findings are open; see `hypervigilant findings`.", open))
	}
	if worktree && readOnly != "" {
		parts = append(parts, "The last review was read-only: "+readOnly)
	}
	_ = queue.SetNotice(strings.Join(parts, " "))
}

// commitProblem is the failure that stands at or before the outbox's first commit.
func commitProblem(jobs []store.Job) (reason string) {
	for _, p := range jobs {
		if reason == "" {
			reason = p.Problem
		}
		if p.Trigger == store.Commit && reason != "" {
			return reason
		}
	}
	return ""
}
