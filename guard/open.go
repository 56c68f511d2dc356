package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"hypervigilant/internal/event"
)

// askToOpen lets the person open, for this turn, an excluded file that a call names.
// Whatever else is wrong with the path is left for the tool to report.
func (t *Tools) askToOpen(ctx context.Context, args arguments) error {
	g, given := t.guard, cmp.Or(args.FilePath, args.Path)
	if name, err := g.relative(given); err != nil || !g.access.Excludes(name) {
		return nil
	}
	t.asking.Lock()
	defer t.asking.Unlock()
	at, err := t.view.find(given)
	if at == nil {
		return nil
	}
	defer at.dir.close()
	// Only a tool that takes a file_path can create a file; for the others a missing path may be meant as a folder.
	isFile := at.entry != nil || at.missing > 0 && args.FilePath != ""
	if err != nil || !isFile || !errors.Is(t.view.check(ctx, at), errExcluded) {
		return nil
	}
	name := g.nameToShow(at.path)
	if g.opts.Asker == nil {
		g.toldOfOpen.Do(func() {
			g.opts.Events(event.Event{Kind: event.Warning, Turn: t.opts.ID, Route: t.opts.Route, Text: fmt.Sprintf(
				"the agent was refused %s, which exclude names; to let tools use it, add it to `open` under [tools]", name)})
		})
		return about(at.path, errExcluded)
	}
	if t.declined[at.path] {
		return about(at.path, errExcluded)
	}
	question := fmt.Sprintf("Let the agent open %s? It is excluded; `open` under [tools] would open it for good.", name)
	if err := t.ask(ctx, "excluded files", question, ""); err != nil {
		t.declined[at.path] = true
		return about(at.path, fmt.Errorf("is excluded, and %w", err))
	}
	t.view.waived.Store(at.path, true)
	return nil
}
