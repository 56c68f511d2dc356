package deliver

import (
	"slices"

	"hypervigilant/internal/change"
	"hypervigilant/internal/config"
	"hypervigilant/internal/route"
	"hypervigilant/internal/store"
)

// Route copies batch once for each route that its changes reach, default routes first.
// A batch without changes is a note for the project conversation.
func Route(cfg *config.Config, batch store.Job) []store.Job {
	var jobs []store.Job
	send := func(to string, changes []change.Change) {
		job := batch
		job.Route, job.Changes = to, changes
		jobs = append(jobs, job)
	}
	if n := len(batch.Changes); cfg.Routing == config.RoutingPerFile && n > 0 && n <= cfg.MaxScanFiles {
		for _, c := range batch.Changes {
			send(route.File(c.Path), []change.Change{c})
		}
	} else if n > 0 || batch.Note != "" {
		send(route.Project, batch.Changes)
	}
	for _, name := range conversationNames(cfg) {
		if changes := matching(rulesOf(cfg, route.Named(name)), batch.Changes); len(changes) > 0 {
			send(route.Named(name), changes)
		}
	}
	return jobs
}

// Enqueue puts a batch into the outbox of each of its routes. A moved file takes its conversation along.
func Enqueue(tx *store.Tx, cfg *config.Config, batch store.Job) error {
	for _, c := range batch.Changes {
		if c.OldPath == "" || cfg.Routing != config.RoutingPerFile {
			continue
		}
		if err := tx.MoveRoute(route.File(c.OldPath), route.File(c.Path)); err != nil {
			return err
		}
	}
	for _, job := range Route(cfg, batch) {
		if err := tx.Enqueue(job); err != nil {
			return err
		}
	}
	return nil
}

func conversationNames(cfg *config.Config) []string {
	var names []string
	for _, rule := range cfg.PromptRules {
		if rule.Conversation != "" && !slices.Contains(names, rule.Conversation) {
			names = append(names, rule.Conversation)
		}
	}
	return names
}

// rulesOf lists the rules that speak in a route's messages.
func rulesOf(cfg *config.Config, to string) []config.Rule {
	return slices.DeleteFunc(slices.Clone(cfg.PromptRules), func(r config.Rule) bool { return r.Conversation != route.Name(to) })
}

// matching keeps what any of the rules applies to. Of a rename that may be only one half.
func matching(rules []config.Rule, changes []change.Change) []change.Change {
	applies := func(path string, e change.Event) bool {
		return slices.ContainsFunc(rules, func(r config.Rule) bool { return r.Applies(path, e) })
	}
	var kept []change.Change
	for _, c := range changes {
		if c.Event() != change.Rename {
			if applies(c.Path, c.Event()) {
				kept = append(kept, c)
			}
			continue
		}
		switch left, arrived := applies(c.OldPath, change.Delete), applies(c.Path, change.Add); {
		case left && arrived:
			kept = append(kept, c)
		case left:
			kept = append(kept, change.Change{Path: c.OldPath, Old: c.Old})
		case arrived:
			kept = append(kept, change.Change{Path: c.Path, New: c.New})
		}
	}
	return kept
}
