package selection

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"hypervigilant/internal/git"
)

const (
	// historyDepth bounds the first reading of a history, which a fresh clone pays for in every run.
	historyDepth = 2000
	// historyKey is the setting that lists the latest commits whose history has been read, maxTips at most.
	historyKey = "secrets_history"
	maxTips    = 16
)

// ReadHistory finds the secret files that were renamed in the commits up to rev, and remembers their new names.
// It reads no commit twice, and no file's text unless the commit deletes a secret.
func (a *Access) ReadHistory(ctx context.Context, rev string) error {
	repo, _ := a.repositories.at(ctx, a.root) // Check reports a repository that git cannot open
	if repo == nil || a.store.IsReadOnly() {
		return nil
	}
	a.historyMu.Lock()
	defer a.historyMu.Unlock()
	stamp := ""
	if info, err := os.Stat(filepath.Join(repo.GitDir, "logs", "HEAD")); err == nil && rev == "HEAD" {
		if stamp = fmt.Sprint(info.Size(), info.ModTime()); stamp == a.headStamp {
			return nil
		}
	}
	if err := a.readNewCommits(ctx, repo, rev); err != nil {
		return fmt.Errorf("look for renamed secrets in git's history: %w", err)
	}
	if stamp != "" {
		a.headStamp = stamp
	}
	return nil
}

func (a *Access) readNewCommits(ctx context.Context, repo *repository, rev string) (err error) {
	if rev == "HEAD" {
		if rev, err = repo.Head(ctx); err != nil || rev == "" {
			return err
		}
	}
	stored, err := a.store.Setting(historyKey)
	tips := strings.Fields(stored)
	if err != nil || slices.Contains(tips, rev) {
		return err
	}
	out, err := git.Run(ctx, a.root, slices.Concat(
		[]string{"rev-list", "--ignore-missing", "--reverse", "--date-order", "-n", strconv.Itoa(historyDepth), rev, "--not"}, tips, []string{"--"})...)
	commits := strings.Fields(string(out))
	if err != nil || len(commits) == 0 {
		return err
	}
	if err := a.followRenames(ctx, repo, out); err != nil {
		return err
	}
	if repo.IsShallow() {
		return nil // a later fetch may bring older commits
	}
	return a.addTip(tips, commits[len(commits)-1])
}

// SkipCommit takes a commit that deletes no file, and so renames none. If its parent's history has been read,
// its own then counts as read, which saves ReadHistory two processes.
func (a *Access) SkipCommit(commit, parent string) error {
	a.historyMu.Lock()
	defer a.historyMu.Unlock()
	stored, err := a.store.Setting(historyKey)
	tips := strings.Fields(stored)
	if err != nil || a.store.IsReadOnly() || !slices.Contains(tips, parent) || slices.Contains(tips, commit) {
		return err
	}
	return a.addTip(tips, commit)
}

func (a *Access) addTip(tips []string, commit string) error {
	tips = append(tips, commit)
	return a.store.SetSetting(historyKey, strings.Join(tips[max(0, len(tips)-maxTips):], " "))
}

// followRenames takes commits from the oldest, so that a secret is followed through several names.
func (a *Access) followRenames(ctx context.Context, repo *repository, commits []byte) error {
	cmd := git.Command(ctx, a.root, "diff-tree", "--stdin", "-r", "-z", "--relative", "--no-renames", "--diff-filter=D")
	cmd.Stdin = bytes.NewReader(commits)
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1", repo.NoIndex())
	out, err := git.Output(cmd)
	// A clone without old trees would fetch them one commit at a time, so its history goes unread.
	if err != nil && !repo.IsPartial() {
		return err
	}
	c := a.Checker(ctx, nil)
	if err := c.loadRenamed(); err != nil {
		return err
	}
	isSecret := func(name string) bool {
		return a.IsSecret(name) || c.renamed[norm.NFC.String(name)] && !a.IsAllowed(name)
	}
	var found []string
	done := ""
	for _, deletion := range parseRaw(out) {
		if deletion.commit == done || !isSecret(deletion.from) {
			continue
		}
		done = deletion.commit
		names, err := a.newNames(ctx, done, isSecret)
		if err != nil {
			return err
		}
		for _, name := range names {
			found, c.renamed[norm.NFC.String(name)] = append(found, name), true
		}
	}
	return a.RememberSecrets(found...)
}

// newNames lists where a commit moved secrets to. Git takes a move over another file for an edit, so blobs are compared too.
func (a *Access) newNames(ctx context.Context, commit string, isSecret func(string) bool) (names []string, err error) {
	out, err := git.Run(ctx, a.root, "diff-tree", "-r", "-z", "--relative", "-M", commit)
	entries := parseRaw(out)
	deleted := map[string]bool{}
	for _, e := range entries {
		if e.status == 'D' && isSecret(e.from) {
			deleted[e.oldBlob] = true
		}
	}
	for _, e := range entries {
		if (e.status == 'R' && isSecret(e.from) || deleted[e.newBlob]) && !slices.Contains(emptyBlobs, e.newBlob) {
			names = append(names, e.to)
		}
	}
	return names, err
}

// emptyBlobs are the ids of an empty file, in SHA-1 and SHA-256. One such file is not the rename of another.
var emptyBlobs = []string{"e69de29bb2d1d6434b8b29ae775ad8c2e48c5391", "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813"}

// rawEntry is one file in the output of `git diff-tree -z`.
type rawEntry struct {
	commit, oldBlob, newBlob string
	status                   byte
	from, to                 string
}

// parseRaw reads commits' ids, each followed by ":MODE MODE OLD NEW STATUS" and one path, or two for a rename.
func parseRaw(out []byte) (entries []rawEntry) {
	commit := ""
	for fields := git.Split(out); len(fields) > 0; fields = fields[1:] {
		header := strings.Fields(fields[0])
		if len(header) != 5 || len(fields) < 2 {
			commit = fields[0]
			continue
		}
		fields = fields[1:]
		e := rawEntry{commit: commit, oldBlob: header[2], newBlob: header[3], status: header[4][0], from: fields[0]}
		if e.status == 'R' && len(fields) > 1 {
			fields = fields[1:]
		}
		e.to = fields[0]
		entries = append(entries, e)
	}
	return entries
}
