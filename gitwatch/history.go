package gitwatch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hypervigilant/internal/change"
	"hypervigilant/internal/git"
)

// history is what happened to the project's files over some steps of HEAD.
type history struct {
	repo     *Repo
	head     *treeFS
	events   map[string][]event // by path, oldest first
	reset    time.Time          // the last reset or stash, which rewrites files though HEAD stays
	hidden   map[string]bool    // by a sparse checkout; nil unless that was redefined
	subjects []string           // of git's own steps
}

// event is one thing that happened to a file.
type event struct {
	kind     eventKind
	from, to node
	work     *work // what the person committed or stashed
}

type eventKind int

const (
	committed eventKind = iota
	resolved            // committed at the end of a conflict
	stashed             // git recorded the file, and put the committed one back
	partly              // in a stash of chosen files or lines, which also records some that it leaves alone
	moved               // git replaced the file, which it does only if there is no uncommitted change
	reset               // HEAD moved, and the file may or may not have
)

func (e event) byPerson() bool { return e.work != nil }

// work is the files of one commit or stash. Their text is read when first needed.
type work struct {
	edits    []edit
	versions map[string]change.Change
}

func (r *Repo) history(ctx context.Context, m moves) (*history, error) {
	steps := m.steps
	h := &history{repo: r, events: map[string][]event{}}
	last := "HEAD"
	if len(steps) > 0 {
		last = steps[len(steps)-1].to
	}
	head, err := r.Info(ctx, last)
	if err != nil {
		return nil, err
	}
	stashes, err := r.ownStashes(ctx, steps, m.stashes)
	if err != nil {
		return nil, err
	}
	for _, stash := range stashes {
		before, ok := stepsBefore(stash, steps, head.Hash)
		if !ok {
			continue
		}
		whole := before < len(steps) && steps[before].action() == "reset"
		end := before
		if whole {
			end++
		}
		err := errors.Join(h.addSteps(ctx, steps[:before]), unlessMissing(h.addStash(ctx, stash, whole)), h.addSteps(ctx, steps[before:end]))
		if err != nil {
			return nil, err
		}
		steps = steps[end:]
	}
	if err := h.addSteps(ctx, steps); err != nil {
		return nil, err
	}
	if m.sparse {
		if err := h.addSparse(ctx); err != nil {
			return nil, err
		}
	}
	h.head, err = r.treeFS(ctx, head)
	return h, err
}

// unlessMissing passes over what has been pruned, or cut off by a shallow fetch. That explains nothing.
func unlessMissing(err error) error {
	if errors.Is(err, ErrMissing) {
		return nil
	}
	return err
}

func (h *history) add(kind eventKind, edits []edit, w *work) {
	for _, e := range edits {
		h.events[e.path] = append(h.events[e.path], event{kind: kind, from: e.from, to: e.to, work: w})
	}
}

func (h *history) addSteps(ctx context.Context, steps []step) error {
	for _, s := range steps {
		if err := unlessMissing(h.addStep(ctx, s)); err != nil {
			return err
		}
	}
	return nil
}

func (h *history) addStep(ctx context.Context, s step) error {
	to, err := h.repo.Info(ctx, s.to)
	if err != nil {
		return err
	}
	if strings.HasPrefix(s.subject, "commit:") && isAgents(to.Message) {
		return nil // we commit only what the agent has written or been sent
	}
	if s.movesFiles() {
		if err := h.addMove(ctx, s, to); err != nil || !s.byPerson() {
			return err
		}
	}
	edits, err := h.repo.ownEdits(ctx, to)
	if s.resolves() {
		h.add(resolved, edits, &work{edits: edits})
	} else {
		h.add(committed, edits, &work{edits: edits})
	}
	return err
}

func (h *history) addMove(ctx context.Context, s step, to Info) error {
	if !strings.HasPrefix(s.subject, git.ReflogAction) {
		h.subjects = append(h.subjects, s.subject)
	}
	kind := moved
	if s.action() == "reset" {
		kind, h.reset = reset, s.time
	}
	from, err := h.repo.Info(ctx, s.from)
	if err != nil {
		return err
	}
	edits, err := h.repo.edits(ctx, from, to)
	h.add(kind, edits, nil)
	return err
}

// wrote reports whether git has written a file, and v is what it would have left there.
func (h *history) wrote(path string, v *change.Version) bool {
	written := slices.ContainsFunc(h.events[path], func(e event) bool { return e.kind != committed && e.kind != resolved })
	return (written || h.hidden != nil || h.wasReset(path)) && h.isAtHead(path, v)
}

func (h *history) isAtHead(path string, v *change.Version) bool {
	if h.hidden[path] {
		return v == nil
	}
	atHead, err := h.head.find(path)
	return err == nil && h.repo.holds(atHead, v)
}

// wasReset reports a file that has not been saved since the last reset.
func (h *history) wasReset(path string) bool {
	info, err := os.Lstat(filepath.Join(h.repo.Root(), path))
	return err == nil && info.ModTime().Before(h.reset.Add(time.Second))
}
