package gitwatch

import (
	"fmt"
	"strings"
)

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
