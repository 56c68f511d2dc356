//go:build linux

package soak

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"hypervigilant/deliver"
	"hypervigilant/deliver/prompt"
	"hypervigilant/internal/store"
)

// tree is the text of each file.
type tree map[string]string

// message is what a conversation holds from the user's side.
type message struct{ id, text string }

// transcripts reads the server's own files, by conversation title: its API leaves out what it has summarised.
func transcripts(agents string) (map[string][]message, error) {
	files, err := filepath.Glob(filepath.Join(agents, "conversations", "*", "messages.jsonl"))
	all := map[string][]message{}
	for _, file := range files {
		var about struct{ Summary string }
		head, errHead := os.ReadFile(filepath.Join(filepath.Dir(file), "conversation.json"))
		lines, errLines := os.ReadFile(file)
		err = errors.Join(err, errHead, errLines, json.Unmarshal(head, &about))
		all[about.Summary] = append(all[about.Summary], userMessages(lines)...)
	}
	return all, err
}

func userMessages(lines []byte) (messages []message) {
	for line := range bytes.Lines(lines) {
		var entry struct {
			Type    string
			Message struct {
				Role, OTID string
				Content    []struct{ Text string }
			}
		}
		if json.Unmarshal(line, &entry) == nil && entry.Type == "message" && entry.Message.Role == "user" {
			parts := entry.Message.Content // the server's reminders come first
			messages = append(messages, message{entry.Message.OTID, parts[len(parts)-1].Text})
		}
	}
	return messages
}

// withoutRepeats drops the server's own copies: a re-run keeps the message's id, and a retry gets one that is not ours.
func withoutRepeats(messages []message) (ours []message) {
	ids, texts := map[string]bool{}, map[string]bool{}
	for _, m := range messages {
		if !ids[m.id] && (strings.HasPrefix(m.id, deliver.MessagePrefix) || !texts[m.text]) {
			ours = append(ours, m)
		}
		ids[m.id], texts[m.text] = true, true
	}
	return ours
}

func saying(phrase string, messages []message) []message {
	return slices.DeleteFunc(slices.Clone(messages), func(m message) bool { return !strings.Contains(m.text, phrase) })
}

// rebuild checks that the patches of saves, each once and in order, and the agent's writes lead from nothing to saved,
// and those of commits to committed. A write belongs wherever the file is the version that it replaced.
func rebuild(messages []message, writes []store.Write, saved, committed tree) error {
	saves, commits, lastShown := tree{}, tree{}, tree{}
	lastJob := "" // the id of the last message with changes
	for _, m := range withoutRepeats(messages) {
		// After a summary in mid-turn, a job's changes follow it once more, and say so.
		if strings.HasPrefix(m.text, prompt.Again) && strings.HasPrefix(m.id, lastJob+"-") {
			continue
		}
		files := saves
		if strings.Contains(m.text, "a commit was made") {
			files = commits
		} else if !strings.Contains(m.text, "files changed") {
			continue
		}
		lastJob = m.id
		patches, _, err := gitdiff.Parse(strings.NewReader(m.text))
		err = errors.Join(err, files.takeSeen(m.text, lastShown))
		for _, patch := range patches {
			err = errors.Join(err, files.patch(patch))
			lastShown.copy(files, patch.OldName, patch.NewName)
		}
		if err != nil {
			return fmt.Errorf("message %s is a repeat, or follows a lost change: %w\n%s", m.id, err, m.text)
		}
		writes = saves.write(writes)
	}
	if len(writes) > 0 {
		return fmt.Errorf("the agent's write %d replaced a version of %s that was never delivered", writes[0].ID, writes[0].Path)
	}
	return errors.Join(saves.compare("saves", saved), commits.compare("commits", committed))
}

func (t tree) compare(history string, want tree) error {
	for _, path := range slices.Concat(slices.Collect(maps.Keys(want)), slices.Collect(maps.Keys(t))) {
		if got, found := t[path]; got != want[path] || found != want.has(path) {
			return fmt.Errorf("the history of %s gives %s as\n%sbut it is\n%s", history, path, got, want[path])
		}
	}
	return nil
}

var (
	seenList = regexp.MustCompile(`(?m)^You have seen these changes already.*\n(\* .*\n?)+`)
	seenFile = regexp.MustCompile(`(?m)^\* \w+ (?:"(.*)" to )?"(.*)" `)
)

// takeSeen takes a message at its word: each file that it lists as seen is as the conversation was last shown it.
func (t tree) takeSeen(message string, lastShown tree) error {
	for _, listed := range seenFile.FindAllStringSubmatch(seenList.FindString(message), -1) {
		from, path := listed[1], listed[2]
		if t[path] == lastShown[path] && t.has(path) == lastShown.has(path) {
			return fmt.Errorf("%s is listed, and has not changed", path)
		}
		delete(t, from)
		t.copy(lastShown, path)
	}
	return nil
}

func (t tree) copy(from tree, paths ...string) {
	for _, path := range paths {
		if delete(t, path); from.has(path) {
			t[path] = from[path]
		}
	}
}

func (t tree) has(path string) bool {
	_, found := t[path]
	return found
}

func (t tree) patch(patch *gitdiff.File) error {
	if patch.IsNew && t.has(patch.NewName) || !patch.IsNew && !t.has(patch.OldName) {
		return fmt.Errorf("%q to %q does not fit the files", patch.OldName, patch.NewName)
	}
	var after strings.Builder
	if err := gitdiff.Apply(&after, strings.NewReader(t[patch.OldName]), patch); err != nil {
		return fmt.Errorf("%s is\n%s: %w", patch.OldName, t[patch.OldName], err)
	}
	delete(t, patch.OldName)
	if !patch.IsDelete {
		t[patch.NewName] = after.String()
	}
	return nil
}

// write applies the writes that are due, and returns the others.
func (t tree) write(writes []store.Write) (left []store.Write) {
	for _, w := range writes {
		if w.Before != nil && t[w.Path] == string(w.Before.Text) {
			t[w.Path] = string(w.After.Text)
		} else {
			left = append(left, w)
		}
	}
	return left
}

// overwritten lists the lines, by ID, that no file holds.
func overwritten(lines map[string]bool, files tree) []string {
	missing := maps.Clone(lines)
	for _, text := range files {
		for _, line := range anyLine.FindAllStringSubmatch(text, -1) {
			delete(missing, line[1])
		}
	}
	return slices.Sorted(maps.Keys(missing))
}
