package gitwatch

import (
	"strings"

	"hypervigilant/internal/git"
)

// WhySkipped says what in a commit's message keeps it from being reviewed, or is "".
func (c Info) WhySkipped() string {
	switch {
	case isOptedOut(c.Message):
		return "its message says [skip hv]"
	case isAgents(c.Message):
		return "it is the agent's own"
	}
	return ""
}

func isOptedOut(message string) bool { return strings.Contains(strings.ToLower(message), "[skip hv]") }

// isAgents allows for the indent that `git merge --squash` gives to the messages that it quotes.
func isAgents(message string) bool {
	for line := range strings.Lines(message) {
		if strings.TrimSpace(line) == git.AgentTrailer {
			return true
		}
	}
	return false
}
