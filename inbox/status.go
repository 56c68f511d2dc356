package inbox

import (
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
	"hypervigilant/internal/worktree"
)

// shownCommits bounds the unmerged commits whose diffs are read.
const shownCommits = 20

// statusCard is what waits in one project, and what it has spent.
type statusCard struct {
	card
	Budget        int64 // tokens a day; 0 for no limit
	Unmerged      []unmergedCommit
	WorktreeError string
}

type unmergedCommit struct {
	worktree.Own
	Diffs diffs
}

func (p *page) loadStatus() {
	readEach(p.overdue, p.Chosen, func(s *summary) (statusCard, error) {
		c := statusCard{card: card{s}, Budget: s.Engine.Project().Config.Limits.TokensPerDay}
		commits, err := s.Engine.Unmerged(p.ctx)
		if err != nil {
			c.WorktreeError = problem.Lines(err)
		}
		for i, own := range commits {
			if c.Unmerged = append(c.Unmerged, unmergedCommit{Own: own}); i < shownCommits {
				changes, err := s.Engine.CommitChanges(p.ctx, own.Hash)
				if err != nil {
					return c, err
				}
				c.Unmerged[i].Diffs = diffsOf(changes, true)
			}
		}
		return c, nil
	}, func(_ *summary, c statusCard) { p.Status = append(p.Status, c) })
}

// Tip lets merge check that it brings the commits that were shown.
func (c statusCard) Tip() string { return c.Unmerged[len(c.Unmerged)-1].Hash }

// Occasion names what a job carries.
func (statusCard) Occasion(job store.Job) string { return occasion(job.Trigger) }

// bar is one day of the chart, in its own units.
type bar struct {
	store.Spend
	X, Y, Height int64
}

// Bars scales the days to the busiest.
func (c statusCard) Bars() (bars []bar) {
	const step, height = 20, 56
	most := int64(1)
	for _, day := range c.Project.Days {
		most = max(most, day.Tokens)
	}
	for i, day := range c.Project.Days {
		h := max(day.Tokens*height/most, 2)
		bars = append(bars, bar{day, int64(i) * step, height - h, h})
	}
	return bars
}
