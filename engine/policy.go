package engine

import (
	"context"

	"hypervigilant/guard"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// Policy returns the policy in force, and whether it overrides the configured one.
func (e *Engine) Policy(ctx context.Context) (policy guard.Policy, overridden bool, err error) {
	err = e.reading(ctx, func(st *store.Store) error {
		policy, overridden, err = guard.CurrentPolicy(st, e.Project().Config)
		return err
	})
	return policy, overridden, err
}

// SetPolicy overrides the configured policy; "" returns to it.
func (e *Engine) SetPolicy(ctx context.Context, policy guard.Policy) error {
	if e.Project().Config.DiffOnly() && (policy == guard.Ask || policy == guard.Yolo) {
		return problem.Setup("Set shared_filesystem = true under [connection] to give it the file tools.",
			"the policy cannot be %s: this remote agent gets only diffs", policy)
	}
	return e.writing(ctx, func(st *store.Store) error { return guard.SetPolicy(st, policy) })
}
