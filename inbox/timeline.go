package inbox

import (
	"fmt"
	"slices"
	"strconv"

	"hypervigilant/engine"
	"hypervigilant/internal/display"
	"hypervigilant/internal/event"
	"hypervigilant/internal/store"
)

// Bounds on what a list of turns shows of each. A turn's own page has the rest.
const (
	namedFiles = 8
	shownDiffs = 5
)

type timelineView struct {
	Queued []queuedMessage
	Cards  []*turnCard
}

// queuedMessage is a person's message whose turn has not begun.
type queuedMessage struct {
	card
	store.Job
}

type turnCard struct {
	card
	store.Turn
	Running, Undone bool
	Diffs           diffs // of the agent's edits
	Reviewed        diffs // of the commit; only on the turn's own page
}

func (p *page) loadTimeline() {
	id, _ := strconv.ParseInt(p.Query.Get("id"), 10, 64)
	filter := store.TurnFilter{ID: id, Text: p.Query.Get("q"), Limit: p.number()*pageSize + 1}
	var cards []*turnCard
	readEach(p.overdue, p.Chosen, func(s *summary) (engine.History, error) { return s.Engine.Turns(p.ctx, filter) },
		func(s *summary, h engine.History) { cards = append(cards, p.Timeline.add(s, h.Turns)...) })
	slices.SortStableFunc(cards, func(a, b *turnCard) int { return b.Started.Compare(a.Started) })
	cards = paged(p, cards)
	p.Timeline.Cards = cards

	turns := map[*summary][]store.Turn{}
	for _, c := range cards {
		turns[c.Project] = append(turns[c.Project], c.Turn)
	}
	readEach(p.overdue, p.Chosen, func(s *summary) ([]engine.TurnDetail, error) { return s.Engine.TurnDetails(p.ctx, turns[s]) },
		func(s *summary, details []engine.TurnDetail) {
			for i, c := range ofProject(cards, s) {
				c.Undone, c.Diffs = details[i].Undone, diffsOf(details[i].Edits, id != 0)
				c.Reply += details[i].ReplySoFar
			}
		})
	if id != 0 && len(cards) == 1 && cards[0].Trigger == store.Commit {
		c := cards[0]
		readEach(p.overdue, []*summary{c.Project}, func(s *summary) ([]engine.FileChange, error) { return s.Engine.CommitChanges(p.ctx, c.Commit) },
			func(_ *summary, changes []engine.FileChange) { c.Reviewed = diffsOf(changes, true) })
	}
}

// add makes a project's cards. A turn that was killed also stays unfinished, so one counts as running
// only if it is its route's latest and its job is still being sent.
func (v *timelineView) add(s *summary, turns []store.Turn) (cards []*turnCard) {
	jobs, seen := slices.Clone(s.Jobs), map[string]bool{}
	for _, turn := range turns {
		c := &turnCard{card: card{s}, Turn: turn}
		i := slices.IndexFunc(jobs, func(j store.Job) bool { return j.Route == turn.Route && s.Sending[j.ID] })
		if c.Running = turn.Outcome == store.Unfinished && !seen[turn.Route] && i >= 0; c.Running {
			jobs = slices.Delete(jobs, i, i+1)
		}
		cards, seen[turn.Route] = append(cards, c), true
	}
	for _, job := range slices.Backward(jobs) {
		if job.Trigger == store.Message {
			v.Queued = append(v.Queued, queuedMessage{card{s}, job})
		}
	}
	return cards
}

// Link is the address of this turn alone.
func (c *turnCard) Link() string {
	return fmt.Sprintf("timeline?project=%s&id=%d", c.Project.Key(), c.ID)
}

// Title says what led to the turn.
func (c *turnCard) Title() string {
	switch c.Trigger {
	case store.Save:
		return "Saved " + display.Count(c.FileCount, "file")
	case store.Scan:
		return "Scanned " + display.Count(c.FileCount, "file")
	case store.Fix:
		return "Fixed " + display.Count(len(c.Edits), "file")
	}
	return occasion(c.Trigger)
}

// Named is the first of the turn's files.
func (c *turnCard) Named() []event.File { return c.Files[:min(len(c.Files), namedFiles)] }

// Unnamed counts the others.
func (c *turnCard) Unnamed() int { return c.FileCount - len(c.Named()) }

func occasion(trigger store.Trigger) string {
	switch trigger {
	case store.Save:
		return "Saves"
	case store.Scan:
		return "Scan"
	case store.Commit:
		return "Commit"
	case store.Checkout:
		return "Changes by git"
	case store.Review:
		return "Review"
	case store.Message:
		return "Message"
	case store.Dismissal:
		return "Dismissal"
	}
	return string(trigger)
}
