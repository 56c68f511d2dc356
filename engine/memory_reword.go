package engine

import (
	"context"

	"hypervigilant/internal/event"
	"hypervigilant/internal/store"
)

// Reword puts a lesson with another text or glob in the place of one. It leaves SharedLessons alone.
func (e *Engine) Reword(ctx context.Context, id, text, glob string) (lesson event.Lesson, err error) {
	err = e.writing(ctx, func(st *store.Store) error {
		lesson, err = e.memory(st).Reword(id, text, glob)
		return err
	})
	return lesson, err
}
