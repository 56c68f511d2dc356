package finding

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/display"
	"hypervigilant/internal/store"
)

const maxQuoteBytes = 200

// A target is the file that a report names, in the versions that the model may mean.
type target struct {
	view    *view
	path    string
	current *fileText // nil for a deleted file
	shown   *fileText // in the turn's message, which the person may have saved over since
	old     *fileText // before the change; nil without one
}

// place puts a finding where its report says. The remarks tell the model what was done without.
func (t *Tools) place(f *store.Finding, r report) (remarks []string, err error) {
	in, err := t.target(r.Path)
	if err != nil {
		return nil, fmt.Errorf("%w; call again with the path of a file of the project, relative to its root", err)
	}
	f.Path = in.path
	if in.current == nil {
		f.Removed, f.Places = true, []store.Place{in.old.place(diff.Lines{First: 1})}
		return nil, nil
	}
	text, run, quoted := in.find(r)
	switch text {
	case nil:
		f.Places = []store.Place{in.current.place(in.tellingLine())}
		if r.Quote != "" || r.Line != 0 {
			remarks = append(remarks, "That place is not in the file.")
		}
		return remarks, nil
	case in.old:
		f.Removed, f.Places = true, []store.Place{in.removal(run)}
	default:
		f.Places = []store.Place{text.place(run)}
		if text.version != in.current.version {
			f.Places = append(f.Places, in.current.place(in.view.compare(text, in.current).Map(run)))
		}
	}
	f.Line, f.Quote = 1, display.Clip(text.join(run), maxQuoteBytes)
	moveTo(f, f.Places[len(f.Places)-1], in.current)
	if !quoted && strings.TrimSpace(r.Quote) != "" {
		return []string{"The quote is not in the file, so it went by the line, and no fix was kept."}, nil
	}
	if r.Fix != "" {
		if f.Fix, err = t.tracker.fixFor(f, text.join(run), r); err != nil {
			remarks = append(remarks, "The fix was not kept: "+err.Error()+".")
		}
	}
	return remarks, nil
}

func (t *Tools) target(given string) (*target, error) {
	in := &target{view: t.tracker.view(t.message()), path: t.pathOf(given)}
	v := in.view
	if c := v.to[in.path]; c != nil {
		in.shown, in.old = v.file(in.path), v.old(c)
	} else if c := v.from[in.path]; c != nil {
		in.old = v.old(c)
		return in, nil
	}
	if in.current = in.shown; t.opts.Files == nil {
		if in.shown == nil {
			return nil, fmt.Errorf("%q is not among the files of this message", in.path)
		}
		return in, nil
	}
	raw, err := readFile(t.opts.Files, in.path)
	if err != nil && in.shown == nil {
		return nil, err
	} else if err == nil {
		in.current = v.read(in.path, raw)
	}
	if in.shown == nil || t.opts.Written != nil && slices.Contains(t.opts.Written(), in.path) {
		in.shown = in.current
	}
	return in, nil
}

// pathOf takes a name for a changed file if it can mean no other: with a diff's a/ or b/, without its folders, or from before a rename.
func (t *Tools) pathOf(given string) string {
	name := strings.TrimSpace(given)
	if inside, err := filepath.Rel(t.opts.Root, name); err == nil && filepath.IsAbs(name) {
		name = inside
	}
	name = path.Clean(filepath.ToSlash(name))
	only := func(is func(c change.Change) bool) (string, bool) {
		found := slices.DeleteFunc(slices.Clone(t.opts.Changes), func(c change.Change) bool { return !is(c) })
		if len(found) != 1 {
			return name, false
		}
		return found[0].Path, true
	}
	composed := norm.NFC.String(name)
	if changed, ok := only(func(c change.Change) bool { return norm.NFC.String(c.Path) == composed }); ok {
		return changed
	}
	if t.opts.Files != nil && given != "" {
		if _, err := readFile(t.opts.Files, name); !errors.Is(err, fs.ErrNotExist) {
			return name
		}
	}
	loose := "/" + strings.ToLower(strings.ReplaceAll(composed, `\`, "/"))
	changed, _ := only(func(c change.Change) bool {
		own := "/" + strings.ToLower(norm.NFC.String(c.Path))
		return given == "" || c.OldPath == name || strings.HasSuffix(own, loose) || strings.HasSuffix(loose, own) && !strings.HasPrefix(name, "..")
	})
	return changed
}

// find returns the version and the lines that a report means, or nil. Quoted says that its quote led there.
func (in *target) find(r report) (_ *fileText, _ diff.Lines, quoted bool) {
	for _, quote := range readings(r.Quote) {
		for _, text := range []*fileText{in.shown, in.current, in.old} {
			if text == nil {
				continue
			}
			if run, ok := text.quoted(quote, r.Line, in.changedIn(text)); ok {
				if r.Line == run.First && r.EndLine > run.Last() {
					run.Count = r.EndLine - run.First + 1
				}
				return text, text.clamp(run), true
			}
		}
	}
	for _, text := range []*fileText{in.shown, in.current} {
		if r.Line >= 1 && r.Line <= len(text.lines()) {
			return text, text.clamp(diff.Lines{First: r.Line, Count: max(1, r.EndLine-r.Line+1)}), false
		}
	}
	return nil, diff.Lines{}, false
}

// changedIn lists the lines of a version that the turn's change has written or, in the old one, removed.
func (in *target) changedIn(text *fileText) (runs []diff.Lines) {
	if in.old == nil {
		return nil
	}
	if text == in.old {
		for _, e := range in.view.compare(in.old, in.current) {
			runs = append(runs, e.Old)
		}
		return runs
	}
	for _, e := range in.view.compare(in.old, text) {
		runs = append(runs, e.New)
	}
	return runs
}

// removal is the place where lines of the old version used to be. It keeps their hash, to tell when they are back.
func (in *target) removal(run diff.Lines) store.Place {
	p := in.current.place(diff.Lines{First: in.view.compare(in.old, in.current).Map(run).First})
	for line := run.First; line <= run.Last() && !p.Unique; line++ {
		p.Text = in.old.hashOf(line)
		p.Unique = len(in.current.linesWith(p.Text)) == 0
	}
	return p
}

// tellingLine stands for a whole file, as this change has left it: the longest line that it wrote, or else of all.
func (in *target) tellingLine() diff.Lines {
	best, length := 1, 0
	for _, runs := range [][]diff.Lines{in.changedIn(in.current), {{First: 1, Count: len(in.current.lines())}}} {
		for _, run := range runs {
			for line := run.First; line <= run.Last(); line++ {
				if n := len(strings.TrimSpace(in.current.lines()[line-1])); n > length && len(in.current.linesWith(in.current.hashOf(line))) == 1 {
					best, length = line, n
				}
			}
		}
		if length > 0 {
			break
		}
	}
	return diff.Lines{First: best, Count: 1}
}
