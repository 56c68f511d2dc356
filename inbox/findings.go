package inbox

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"hypervigilant/engine"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/store"
)

type findingsView struct {
	Cards      []*findingCard
	Severities []severityCount
	Total      int // that match, on all pages
}

type severityCount struct {
	Name  string
	Count int
}

type findingCard struct {
	card
	*finding.Located
	Closed  string // why its file's text is not shown
	Excerpt listing
	Patch   listing // of its fix
}

// loadFindings lists the newest first, and reads the files of one page only.
func (p *page) loadFindings() {
	view := &p.Findings
	cards := p.matchingFindings()
	for _, severity := range finding.Severities() {
		count := severityCount{Name: severity}
		for _, c := range cards {
			if c.Severity == severity {
				count.Count++
			}
		}
		view.Severities = append(view.Severities, count)
	}
	if severity := p.Query.Get("severity"); severity != "" {
		cards = slices.DeleteFunc(cards, func(c *findingCard) bool { return c.Severity != severity })
	}
	slices.SortStableFunc(cards, func(a, b *findingCard) int {
		return cmp.Or(b.Time.Compare(a.Time), finding.Rank(b.Severity)-finding.Rank(a.Severity))
	})
	view.Total, view.Cards = len(cards), paged(p, cards)
	shown := view.Cards
	readEach(p.overdue, p.Chosen, func(s *summary) ([]engine.Source, error) {
		var own []finding.Located
		for _, c := range ofProject(shown, s) {
			own = append(own, *c.Located)
		}
		if len(own) == 0 {
			return nil, nil
		}
		return s.Engine.Sources(p.ctx, own)
	}, func(s *summary, sources []engine.Source) {
		for i, c := range ofProject(shown, s) {
			c.show(sources[i])
		}
	})
}

func (p *page) matchingFindings() (cards []*findingCard) {
	id, closed, words := p.Query.Get("id"), p.Query.Get("state") == "closed", strings.Fields(strings.ToLower(p.Query.Get("q")))
	readEach(p.overdue, p.Chosen, func(s *summary) ([]finding.Located, error) {
		if id == "" && !closed {
			return s.Open, nil
		}
		all, err := s.Engine.Findings(p.ctx, engine.FindingFilter{All: true})
		return slices.DeleteFunc(all, func(l finding.Located) bool {
			return id != "" && l.ID != id || id == "" && l.State == store.FindingOpen
		}), err
	}, func(s *summary, found []finding.Located) {
		for i := range found {
			l := &found[i]
			if !slices.ContainsFunc(words, func(word string) bool {
				return !strings.Contains(strings.ToLower(l.ID+" "+l.Path+" "+l.Message), word)
			}) {
				cards = append(cards, &findingCard{card: card{s}, Located: l})
			}
		}
	})
	return cards
}

func (c *findingCard) show(source engine.Source) {
	lines := source.Lines
	switch c.Closed = source.Closed; {
	case c.Closed != "":
	case c.Removed || c.Line > 0 && c.LastLine() > len(lines):
		c.Excerpt = quoted(c.Path, c.Quote)
	case c.Line > 0 && c.Fix != "":
		c.Patch = compare(c.Path, lines, slices.Concat(lines[:c.Line-1], strings.Split(c.Fix, "\n"), lines[c.LastLine():]), wholeListing)
	case c.Line > 0:
		c.Excerpt = excerpt(c.Path, lines, c.Lines())
	}
}

// Key is the card's id in the page.
func (c *findingCard) Key() string { return c.Project.Key() + "-" + c.ID }

// Link is the address of this finding alone.
func (c *findingCard) Link() string { return "./?project=" + c.Project.Key() + "&id=" + c.ID }

// FixDigest lets apply check that it writes the fix that was shown.
func (c *findingCard) FixDigest() string { return digest(c.Fix) }

func digest(fix string) string { return fmt.Sprintf("%x", xxh3.HashString(fix)) }

// Asked is the person's message about it that has no answer yet, if there is one.
func (c *findingCard) Asked() *store.Job {
	jobs := c.Project.Jobs
	if i := slices.IndexFunc(jobs, func(j store.Job) bool { return j.AboutFinding == c.ID }); i >= 0 {
		return &jobs[i]
	}
	return nil
}
