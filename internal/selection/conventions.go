package selection

import "strings"

// ConventionFiles hold a project's rules for the agent, at the root or in any folder. The first counts most.
var ConventionFiles = []string{"REVIEW.md", "AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md"}

// IsConvention reports one of ConventionFiles. At the root any spelling counts, since some drives take one for another;
// below it, a page such as docs/review.md is an ordinary file.
func IsConvention(name string) bool {
	for _, file := range ConventionFiles {
		if fold(name) == fold(file) || strings.HasSuffix(name, "/"+file) {
			return true
		}
	}
	return false
}
