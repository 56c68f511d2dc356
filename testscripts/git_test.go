package testscripts

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hypervigilant/internal/testkit/marks"
)

func init() {
	commands["replay"] = replay
	commands["newer-git"] = newerGit
}

// newerGit puts the folder named by $HYPERVIGILANT_TEST_GIT, if any, first on the script's PATH.
func newerGit(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 0, "newer-git")
	if dir := os.Getenv("HYPERVIGILANT_TEST_GIT"); dir != "" {
		w.Setenv("PATH", dir+string(os.PathListSeparator)+w.Getenv("PATH"))
	}
}

// replay commits this project's history, or its last N commits, in the current folder's
// repository. Each must reach the model once, with a patch that turns its parent into it.
func replay(w *world, neg bool, args []string) {
	w.need(!neg && len(args) <= 1, "replay [N]")
	source, err := filepath.Abs("..")
	w.Check(err)
	git := func(input string, args ...string) string {
		cmd := w.prepare(append([]string{"git"}, args...))
		var stderr bytes.Buffer
		cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
		out, err := cmd.Output()
		if err != nil {
			w.Fatalf("git %q: %v\n%s\n%s", args, err, &stderr, input)
		}
		return strings.TrimSpace(string(out))
	}
	git("", "-c", "safe.directory=*", "fetch", "--quiet", "--update-shallow", source, "HEAD")
	history := strings.Fields(git("", "rev-list", "--first-parent", "--reverse", "FETCH_HEAD"))
	if len(args) == 1 && len(history) > w.number(args[0]) {
		history = history[len(history)-w.number(args[0]):]
		git("", "reset", "--quiet", "--soft", history[0]+"^")
	}
	before := git("", "mktree")
	if parent := git("", "log", "-1", "--format=%P", history[0]); parent != "" {
		before = strings.Fields(parent)[0]
	}
	var sent, applied int
	for _, commit := range history {
		if git("", "diff-tree", "-r", "--name-only", before, commit) == "" {
			continue
		}
		git("", "read-tree", commit)
		git("", "commit", "--quiet", "--message", "Replay "+commit)
		sent++
		await(w, false, []string{"messages", strconv.Itoa(sent)})
		await(w, false, []string{"alone"})
		message := w.entries("messages")[sent-1]
		if !strings.Contains(message, "> Replay "+commit) {
			w.Fatalf("message %d is not about %s:\n%s", sent, commit, message)
		}
		git("", "read-tree", before)
		for _, mark := range marks.In(message) {
			path := oldPath(message, mark.Path)
			text, err := w.prepare([]string{"git", "cat-file", "blob", ":" + path}).Output()
			w.Check(err)
			marked, err := mark.Apply(string(text))
			w.Check(err)
			mode, _, _ := strings.Cut(git("", "ls-files", "--stage", "--", path), " ")
			git("", "update-index", "--cacheinfo", mode+","+git(marked, "hash-object", "-w", "--stdin")+","+path)
		}
		if strings.Contains(message, "\ndiff --git ") {
			git(strings.TrimSuffix(message, "\n")+"\n", "apply", "--cached", "--whitespace=nowarn")
			applied++
		}
		w.checkNamed(message, git("", "diff-index", "--cached", "--name-only", "--no-renames", "-z", commit))
		w.Check(w.Exec("hypervigilant", "conversations", "reset")) // or the history would outgrow the model's window
		before = commit
	}
	count(w, false, []string{"messages", strconv.Itoa(sent)})
	if applied*2 <= sent {
		w.Fatalf("only %d of %d messages had a patch", applied, sent)
	}
}

// oldPath is the name that a file had before a message's patch.
func oldPath(message, path string) string {
	if renamed := regexp.MustCompile(`(?m)^rename from (.*)\nrename to ` + regexp.QuoteMeta(path) + "$").FindStringSubmatch(message); renamed != nil {
		return renamed[1]
	}
	return path
}

// checkNamed wants a note or a listing for each file that a message's patch left out.
// The list of the files that are shown excuses none, and nor does a marked line.
func (w *world) checkNamed(message, left string) {
	excuses := regexp.MustCompile(`(?m)^Changed files:\n(\* .*\n)*|^# .*, from column \d+: .*$`).ReplaceAllString(message, "")
	lines := strings.Split(excuses, "\n")
	for path := range strings.FieldsFuncSeq(left, func(r rune) bool { return r == 0 }) {
		names := func(line string) bool {
			byFolder := strings.HasPrefix(line, "* ") && strings.Contains(line, " files (+")
			return byFolder || strings.Contains(line, path) && strings.ContainsAny(line[:1], "#*")
		}
		if !slices.ContainsFunc(lines, names) {
			w.Fatalf("%s is neither patched nor named in:\n%s", path, message)
		}
	}
}
