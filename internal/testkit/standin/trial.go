package standin

import (
	"slices"
)

// Trial answers the trial of a model that init and doctor make, and reports whether r belongs to one.
func Trial(r Request) (step Step, ok bool) {
	const tool = "Ready"
	switch {
	case !slices.Contains(r.ToolNames(), tool):
		return step, false
	case len(r.Results()) == 0:
		return Use(tool, "{}"), true
	}
	return Say("ok"), true
}
