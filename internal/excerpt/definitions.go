package excerpt

import (
	"slices"

	"hypervigilant/internal/outline"
)

// maxDefinitions bounds the work for a file that is rewritten or deleted.
const maxDefinitions = 20

// Definition is a function, type or constant that a change alters or removes.
type Definition struct {
	Name      string
	Signature bool // its first line has changed or gone, so its uses may no longer fit
}

// Definitions lists those that were there before the change, in the order of the file.
func (x *Excerpt) Definitions() (all []Definition) {
	if outline.IsProse(x.path) {
		return nil
	}
	old := x.comparison.Old
	add := func(head int, signature bool) {
		if head < 0 || len(all) == maxDefinitions {
			return
		}
		name := outline.Defines(old[head])
		if i := slices.IndexFunc(all, func(d Definition) bool { return d.Name == name }); i >= 0 {
			all[i].Signature = all[i].Signature || signature
		} else if name != "" {
			all = append(all, Definition{name, signature})
		}
	}
	for _, e := range x.comparison.Edits {
		if before, _ := x.blocks(e); before.Head < e.Start {
			add(before.Head, false)
		}
		for line := e.Start; line < e.End && len(all) < maxDefinitions; line++ {
			if outline.Defines(old[line]) == "" {
				continue
			}
			if head := x.old.Around(line).Head; head == line || head < 0 { // and not a local variable
				add(line, true)
			}
		}
	}
	return all
}
