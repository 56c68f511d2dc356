package engine

import (
	"context"
	"fmt"
	"os"

	"hypervigilant/deliver/prompt"
	"hypervigilant/internal/event"
	"hypervigilant/internal/memory"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// SharedLessons is the file, at the root, that holds the lessons for the team and for CI.
const SharedLessons = "REVIEW.md"

// Lessons lists what the person has taught, oldest first.
func (e *Engine) Lessons(ctx context.Context) (lessons []event.Lesson, err error) {
	err = e.reading(ctx, func(st *store.Store) error {
		lessons, err = st.Lessons()
		return err
	})
	return lessons, err
}

// Teach adds a lesson for the files that a glob matches or, with "", for all.
func (e *Engine) Teach(ctx context.Context, text, glob string) (lesson event.Lesson, isNew bool, err error) {
	err = e.writing(ctx, func(st *store.Store) error {
		lesson, isNew, err = e.memory(st).Add(text, glob, event.FromCommand)
		return err
	})
	return lesson, isNew, err
}

// Share appends a lesson to SharedLessons, unless it stands there.
func (e *Engine) Share(ctx context.Context, lesson event.Lesson) error {
	line := "- " + lesson.Text
	if lesson.For != "" {
		line = "- For `" + lesson.For + "`: " + lesson.Text
	}
	return e.writing(ctx, func(st *store.Store) error {
		p := e.partsOf(st)
		defer p.close()
		checkout, err := p.openFolder(ctx, p.project.Root, "")
		if err != nil {
			return err
		}
		if err := checkout.Guard.AppendLine(ctx, SharedLessons, "# What to know when reviewing", line); err != nil {
			return problem.New("Put that right and run this again, or add the line yourself.", "the lesson is kept here, but not shared: %w", err)
		}
		if size := len(checkout.Guard.Text(ctx, os.DirFS(checkout.Root), SharedLessons)); size > prompt.MaxConventionFile {
			p.say(event.Warning, fmt.Sprintf("%s has %d bytes, and the agent is given only its first %d; shorten it, or others will not get this lesson",
				SharedLessons, size, prompt.MaxConventionFile))
		}
		return st.Update(func(tx *store.Tx) error { return tx.MarkShared(lesson.ID) })
	})
}

// Reword puts a lesson with another text or glob in the place of one. It leaves SharedLessons alone.
func (e *Engine) Reword(ctx context.Context, id, text, glob string) (lesson event.Lesson, err error) {
	err = e.writing(ctx, func(st *store.Store) error {
		lesson, err = e.memory(st).Reword(id, text, glob)
		return err
	})
	return lesson, err
}

// Forget takes a lesson out of force. It leaves SharedLessons alone.
func (e *Engine) Forget(ctx context.Context, id string) (lesson event.Lesson, err error) {
	err = e.writing(ctx, func(st *store.Store) error {
		lesson, err = e.memory(st).Forget(id)
		return err
	})
	return lesson, err
}

func (e *Engine) memory(st *store.Store) *memory.Memory {
	return memory.New(st, e.Project().Secrets(), e.emit)
}
