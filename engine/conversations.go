package engine

import (
	"context"
	"slices"

	"hypervigilant/internal/problem"
	"hypervigilant/internal/route"
	"hypervigilant/internal/store"
)

// Conversations lists each route's conversation.
func (e *Engine) Conversations(ctx context.Context) (all []store.Conversation, err error) {
	err = e.reading(ctx, func(st *store.Store) error {
		all, err = e.Project().Conversations(st)
		return err
	})
	return all, err
}

// Reset has the named conversation, or with no name all, start afresh. It returns those that it forgot.
func (e *Engine) Reset(ctx context.Context, name string) (chosen []store.Conversation, err error) {
	err = e.writing(ctx, func(st *store.Store) error {
		if chosen, err = e.Project().Conversations(st); err != nil {
			return err
		}
		if chosen, err = named(chosen, name); err != nil {
			return err
		}
		return st.Update(func(tx *store.Tx) error {
			for _, one := range chosen {
				if err := tx.ForgetConversation(one.Route); err != nil {
					return err
				}
			}
			return nil
		})
	})
	return chosen, err
}

// named takes a route, a rule's conversation or a file's path.
func named(all []store.Conversation, name string) ([]store.Conversation, error) {
	if name == "" {
		return all, nil
	}
	for _, wanted := range []string{name, route.Named(name), route.File(name)} {
		if i := slices.IndexFunc(all, func(one store.Conversation) bool { return one.Route == wanted }); i >= 0 {
			return all[i : i+1], nil
		}
	}
	return nil, problem.Setup("Run `hypervigilant conversations list` for the names.", "no conversation is named %q", name)
}
