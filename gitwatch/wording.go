package gitwatch

import (
	"fmt"
	"strings"
)

// Short abbreviates a hash for people.
func Short(hash string) string { return hash[:min(len(hash), 10)] }

// DescribeBranch words the branch that a commit was made on.
func DescribeBranch(branch string) string {
	if branch == "" {
		return "a detached HEAD"
	}
	return "branch " + branch
}

// Heading is the line before a commit's message.
func Heading(commit, branch string) string {
	return fmt.Sprintf("Commit %s on %s:\n", commit, DescribeBranch(branch))
}

// Summarize gives the first few of a list, and counts the rest.
func Summarize(items []string) string {
	const shown = 10
	if len(items) > shown {
		return fmt.Sprintf("%s and %d more.", quoted(items[:shown]), len(items)-shown)
	}
	return quoted(items) + "."
}

// lastFew gives the end of a list.
func lastFew(items []string) string {
	const shown = 3
	if earlier := len(items) - shown; earlier > 0 {
		return "..., " + quoted(items[earlier:])
	}
	return quoted(items)
}

func quoted(items []string) string {
	quotes := make([]string, len(items))
	for i, item := range items {
		quotes[i] = fmt.Sprintf("%.200q", item)
	}
	return strings.Join(quotes, ", ")
}
