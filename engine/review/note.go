package review

import (
	"fmt"
	"sort"
	"strings"

	"hypervigilant/gitwatch"
	"hypervigilant/internal/display"
	"hypervigilant/internal/secret"
)

const (
	maxCommits = 100
	// The note is in every message of a review, so it gets no more than a small file would.
	maxAboutBytes    = 4 << 10
	maxMessagesBytes = 12 << 10
)

// note tells the agent which changes these are, and what their authors say of them.
// It masks before it cuts, as half a secret has no shape.
func (s subject) note(secrets *secret.Filter) string {
	var parts []string
	if about := strings.TrimSpace(s.about); about != "" {
		parts = append(parts, "About these changes:\n"+display.Clip(secrets.Mask("", about), maxAboutBytes))
	}
	commits := s.commits
	if len(commits) > maxCommits {
		commits = commits[1:]
		parts = append(parts, fmt.Sprintf("These are the last %d commits of the range.", maxCommits))
	}
	messages := make([]string, len(commits))
	for i, commit := range commits {
		messages[i] = secrets.Mask("", commit.Message)
	}
	longest := longestThatFits(messages, maxMessagesBytes)
	for i, commit := range commits {
		parts = append(parts, fmt.Sprintf("Commit %s:\n%s", gitwatch.Short(commit.Hash), display.Clip(messages[i], longest)))
	}
	if s.staged {
		parts = append(parts, "The staged changes, not yet committed.")
	} else if s.dirty {
		parts = append(parts, "The working tree, with changes that are not yet committed.")
	}
	return strings.Join(parts, "\n")
}

// longestThatFits is the length to cut texts at so that they fit in room together. Short ones stay whole.
func longestThatFits(texts []string, room int) int {
	return sort.Search(room, func(length int) bool {
		total := 0
		for _, text := range texts {
			total += min(len(text), length+1)
		}
		return total > room
	})
}
