package prompt

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"hypervigilant/guard"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/display"
	"hypervigilant/internal/excerpt"
	"hypervigilant/internal/outline"
)

const (
	maxNames    = 8
	maxUses     = 3 // of each
	maxUseBytes = 160
	minName     = 4
)

var commonNames = []string{"main", "init", "string", "error", "close", "read", "write", "tostring", "equals", "hashcode", "constructor", "render"}

// isTelling is false for a name, such as "New" or "String", whose matches are mostly something else, or that nothing calls.
func isTelling(name string) bool {
	name = strings.ToLower(name)
	return len(name) >= minName && !slices.Contains(commonNames, name) && !strings.HasPrefix(name, "__") && !strings.HasPrefix(name, "test")
}

// wanted is a definition whose uses are looked for.
type wanted struct {
	excerpt.Definition
	path    string
	uses    []string
	hasTwin bool // something else has its name
}

// uses lists a few places that use what the patches alter or remove, so that the model need not search for them.
func (w *Writer) uses(ctx context.Context, t Input, f *files) string {
	all := f.definitions()
	if len(all) == 0 {
		return ""
	}
	isComplete := t.Files.Search(ctx, f.searchFor(all))
	var parts, unused []string
	for _, d := range all {
		if len(d.uses) > 0 {
			parts = append(parts, fmt.Sprintf("Some uses of %s, found by its name:\n", d.Name)+quote("> ", strings.Join(d.uses, "\n")))
		} else if d.Signature && isComplete && !d.hasTwin && d.wants(d.path) {
			unused = append(unused, d.Name)
		}
	}
	if len(unused) > 0 {
		parts = append(parts, "Beyond these patches, no code in the same language names "+strings.Join(unused, " or ")+".\n")
	}
	text := ""
	for _, part := range parts {
		if len(text)+len(part) <= f.room {
			text += part
		}
	}
	return w.Secrets.Mask("", text) // for the names of the files
}

// searchFor fills in the uses of some definitions.
func (f *files) searchFor(all []*wanted) (search guard.Search) {
	for _, d := range all {
		search.Words, search.Near = append(search.Words, d.Name), append(search.Near, d.path)
	}
	patches := map[string]diff.File{}
	for _, s := range f.shown {
		patches[s.Path] = s.patch
	}
	search.Wants = func(name string) bool {
		return slices.ContainsFunc(all, func(d *wanted) bool { return d.wants(name) })
	}
	search.Visit = func(name, text string) bool {
		for _, d := range all {
			d.findIn(name, text, patches[name])
		}
		return slices.ContainsFunc(all, func(d *wanted) bool { return len(d.uses) < maxUses })
	}
	return search
}

// definitions puts those first whose uses are the most likely to be broken.
func (f *files) definitions() []*wanted {
	var signatures, bodies []*wanted
	for _, s := range f.shown {
		if len(signatures) >= maxNames {
			break
		}
		for _, d := range s.excerpt.Definitions() {
			switch {
			case !isTelling(d.Name):
			case d.Signature:
				signatures = append(signatures, &wanted{Definition: d, path: s.From()})
			case !s.isFamiliar: // its uses came with an earlier message
				bodies = append(bodies, &wanted{Definition: d, path: s.From()})
			}
		}
	}
	var all []*wanted
	for _, d := range slices.Concat(signatures, bodies) {
		if len(all) < maxNames && !slices.ContainsFunc(all, func(other *wanted) bool { return other.Name == d.Name }) {
			all = append(all, d)
		}
	}
	return all
}

func (d *wanted) wants(name string) bool {
	return len(d.uses) < maxUses && outline.MayReach(name, d.path, d.Name)
}

// findIn adds the uses in one file that its patch, if it has one, does not show.
func (d *wanted) findIn(name, text string, patch diff.File) {
	if !d.wants(name) || !strings.Contains(text, d.Name) {
		return
	}
	var found []string
	number := 0
	for line := range strings.Lines(text) {
		if number++; !outline.Mentions(line, d.Name) {
			continue
		}
		line = strings.TrimSpace(line)
		switch defines := outline.Defines(line) == d.Name; {
		case defines && path.Dir(name) != path.Dir(d.path):
			d.hasTwin = true
			return
		case defines:
			d.hasTwin = d.hasTwin || !patch.Shows(number)
		case len(d.uses)+len(found) < maxUses && !patch.Shows(number):
			found = append(found, fmt.Sprintf("%q line %d: %s", name, number, display.Clip(line, maxUseBytes)))
		}
	}
	d.uses = append(d.uses, found...)
}
