package inbox

import (
	"slices"

	"hypervigilant/internal/event"
)

type lessonCard struct {
	card
	event.Lesson
}

func (p *page) loadLessons() {
	readEach(p.overdue, p.Chosen, func(s *summary) ([]event.Lesson, error) { return s.Engine.Lessons(p.ctx) },
		func(s *summary, lessons []event.Lesson) {
			for _, lesson := range lessons {
				p.Lessons = append(p.Lessons, lessonCard{card{s}, lesson})
			}
		})
	slices.SortStableFunc(p.Lessons, func(a, b lessonCard) int { return b.Time.Compare(a.Time) })
}

// Key is the card's id in the page.
func (c lessonCard) Key() string { return c.Project.Key() + "-" + c.ID }
