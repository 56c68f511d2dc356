package guard

import (
	"context"
	"errors"
	"strings"

	"hypervigilant/internal/diff"
	"hypervigilant/internal/secret"
)

// ErrLinesChanged means that a fix was written for other text than its lines hold now.
var ErrLinesChanged = errors.New("its lines have changed")

// Fix is whole lines that the agent has proposed, and that a person has asked for.
type Fix struct {
	Path  string
	Lines diff.Lines
	Text  string                 // without a final line break
	Fits  func(file []byte) bool // whether Lines are still those that Text was written for
}

// ApplyFix writes a fix under every rule but the policy, and returns its patch. Its errors are worded for a person.
func (t *Tools) ApplyFix(ctx context.Context, fix Fix) (patch string, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if wait := t.guard.opts.BeforeWrite; wait != nil {
		if err := wait(ctx); err != nil {
			return "", err
		}
	}
	p, err := t.planFix(ctx, fix)
	if err != nil {
		return "", t.guard.forPerson(err)
	}
	if err := t.apply(ctx, p); err != nil {
		return "", t.guard.forPerson(about(p.path, err))
	}
	return p.patch, nil
}

func (t *Tools) planFix(ctx context.Context, fix Fix) (*plan, error) {
	file, err := t.view.target(ctx, fix.Path, false)
	if err != nil {
		return nil, err
	}
	lines, ok := file.lines(fix.Lines)
	if !ok || !fix.Fits(file.version.Text) || file.hasAround(lines, fix.Text) {
		return nil, ErrLinesChanged
	}
	masks, err := t.guard.checkMasks(file, []match{lines}, fix.Text)
	if err != nil || masks.removes || secret.HoldsMask(fix.Text) { // the person has not seen what would be lost
		return nil, about(file.path, errors.New("the fix would add or remove a secret"))
	}
	l, err := newLayout(file.version.Text, file.text)
	if err != nil {
		return nil, about(file.path, err)
	}
	after, err := l.splice([]match{lines}, fix.Text)
	if err != nil {
		return nil, about(file.path, err)
	}
	return t.guard.plan(file, after, masks, false)
}

// lines finds a run of lines, less its last line break.
func (d *document) lines(run diff.Lines) (m match, ok bool) {
	number, at := 0, 0
	for line := range strings.Lines(d.text) {
		if number++; number == run.First {
			m.start = at
		}
		if number == run.Last() {
			return match{m.start, at + len(strings.TrimSuffix(line, "\n"))}, run.First > 0 && run.Count > 0
		}
		at += len(line)
	}
	return m, false
}

// hasAround reports whole lines that stand around a match already. A fix that only adds lines leaves its own
// unchanged, and would otherwise be written again each time.
func (d *document) hasAround(m match, lines string) bool {
	text, wanted := "\n"+d.text+"\n", "\n"+lines+"\n"
	from, to := max(0, m.end+2-len(wanted)), min(len(text), m.start+len(wanted))
	return from < to && strings.Contains(text[from:to], wanted)
}
