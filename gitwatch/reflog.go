package gitwatch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"hypervigilant/internal/git"
)

// maxSteps bounds the reflog entries that are read.
const maxSteps = 2000

// Reflog reads git's record of how a checkout's HEAD has moved, and of what was stashed.
type Reflog struct{ *git.Repo }

// step is one entry of a reflog.
type step struct {
	from, to string
	parents  []string // of to
	time     time.Time
	subject  string // such as "checkout: moving from main to topic"
	mark     string // finds this entry again, among others like it
}

// action is the subject's first word, such as "checkout".
func (s step) action() string {
	action, _, _ := strings.Cut(s.subject, ":")
	action, _, _ = strings.Cut(action, " ")
	return action
}

// gitsActions start the entries for which git writes files, or we have it do so.
var gitsActions = []string{"checkout", "reset", "merge", "pull", "rebase", "clone", "am", "cherry-pick", "revert", git.ReflogAction}

// byPerson reports a step that records the person's work, not git's. Some tools describe a commit in words of their own.
func (s step) byPerson() bool {
	return s.action() == "commit" || s.resolves() || !slices.Contains(gitsActions, s.action()) && slices.Equal(s.parents, []string{s.from})
}

// commits reports a step that makes a new commit, other than those of a merge, pull or rebase.
func (s step) commits() bool {
	action, _, _ := strings.Cut(s.subject, ":")
	return slices.Contains([]string{"am", "cherry-pick", "revert"}, action) || s.byPerson() && !strings.HasSuffix(action, "(continue)")
}

// resolves reports the commit with which the person ends a conflict.
func (s step) resolves() bool {
	action, _, _ := strings.Cut(s.subject, ":")
	return strings.HasSuffix(action, "(continue)") || action == "commit (merge)"
}

// movesFiles reports a step for which git itself may have written files.
func (s step) movesFiles() bool {
	return !s.byPerson() || strings.HasPrefix(s.subject, "commit (merge)")
}

// leaves names the branch or commit that a checkout moved away from, or is "".
func (s step) leaves() string {
	rest, ok := strings.CutPrefix(s.subject, "checkout: moving from ")
	if name, _, _ := strings.Cut(rest, " "); ok {
		return name
	}
	return ""
}

// steps returns the newest n entries of a ref, newest first.
func (l Reflog) steps(ctx context.Context, ref string, n int) ([]step, error) {
	const markSpan = 3
	out, err := git.Run(ctx, l.Top, "log", "--walk-reflogs", "--ignore-missing", "--no-show-signature", "-z", "--date=unix",
		"--format=%P,%H %gd %gs", "--max-count="+strconv.Itoa(n+markSpan), ref, "--")
	lines := git.Split(out)
	parents := make([]string, len(lines))
	for i := range lines {
		parents[i], lines[i], _ = strings.Cut(lines[i], ",")
	}
	steps := make([]step, min(n, len(lines)))
	for i := range steps {
		hash, rest, _ := strings.Cut(lines[i], " ")
		selector, subject, _ := strings.Cut(rest, " ")
		_, when, _ := strings.Cut(selector, "{")
		seconds, _ := strconv.ParseInt(strings.TrimSuffix(when, "}"), 10, 64)
		span := strings.Join(lines[i:min(i+markSpan, len(lines))], "\n")
		steps[i] = step{from: hash, to: hash, parents: strings.Fields(parents[i]), time: time.Unix(seconds, 0),
			subject: subject, mark: fmt.Sprintf("%x", xxh3.HashString(span))}
		if i+1 < len(lines) {
			steps[i].from, _, _ = strings.Cut(lines[i+1], " ")
		}
	}
	return steps, err
}

// stepsSince returns HEAD's entries after a position, oldest first.
func (l Reflog) stepsSince(ctx context.Context, at position) (steps []step, err error) {
	i := -1
	for _, n := range []int{16, maxSteps} {
		if steps, err = l.steps(ctx, "HEAD", n); err != nil {
			return nil, err
		}
		if i = slices.IndexFunc(steps, func(s step) bool { return s.mark == at.mark }); i >= 0 {
			steps = steps[:i]
			break
		}
	}
	if i < 0 { // the entry has expired, or the branch had no commit
		steps = slices.DeleteFunc(steps, func(s step) bool { return s.time.Unix() < at.taken })
	}
	slices.Reverse(steps)
	return steps, nil
}

// Made is a commit that was made in the checkout.
type Made struct {
	Hash string
	Time time.Time
	left string // what the next checkout moved away from, if one followed
}

// CommitsSince lists the commits made since cursor, oldest first, apart from those of a merge, pull or rebase.
// The cursor that it returns is good only for Moved and for itself.
func (l Reflog) CommitsSince(ctx context.Context, cursor string) (made []Made, next string, err error) {
	at := parseCursor(cursor)
	stamp, taken := l.stamp(), time.Now().Unix()
	steps, err := l.stepsSince(ctx, at)
	if at.stamp = stamp; len(steps) > 0 {
		at.mark, at.taken = steps[len(steps)-1].mark, taken
	}
	left := ""
	for _, s := range slices.Backward(steps) {
		left = cmp.Or(s.leaves(), left)
		if s.commits() {
			made = append(made, Made{Hash: s.to, Time: s.time, left: left})
		}
	}
	slices.Reverse(made)
	return made, at.String(), err
}

// BranchOf names the branch that a commit was made on, or is "" for a detached HEAD.
func (l Reflog) BranchOf(ctx context.Context, c Made) (string, error) {
	if git.IsHash(c.left) {
		return "", nil
	}
	if c.left != "" {
		return c.left, nil
	}
	return l.Branch(ctx)
}
