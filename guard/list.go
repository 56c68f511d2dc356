package guard

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"hypervigilant/internal/diff"
	"hypervigilant/internal/drive"
	"hypervigilant/internal/glob"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/tool"
)

// walk visits what the agent may read below a location, in a fixed order.
type walk struct {
	ctx     context.Context
	view    *view
	rules   *selection.Checker
	marks   map[string]selection.Marks // of the folders listed on disk so far
	start   *location
	entries []fs.DirEntry // of start.dir, or only the file that start names
}

// walk opens the location that a listing or a search starts from. Its user closes start.dir.
func (v *view) walk(ctx context.Context, given string) (*walk, error) {
	at, err := v.locate(ctx, given)
	if err != nil {
		return nil, err
	}
	w := &walk{ctx: ctx, view: v, marks: map[string]selection.Marks{}, start: at, entries: []fs.DirEntry{at.entry}}
	if at.missing > 0 {
		err = errMissing
	} else if at.entry == nil {
		w.entries, err = at.dir.entries()
	}
	w.rules = v.guard.access.Checker(ctx, func(dir string) (selection.Marks, bool) {
		marks, ok := w.marks[dir]
		return marks, ok
	})
	if err != nil {
		at.dir.close()
		return nil, about(at.path, err)
	}
	return w, nil
}

// top is the path of start.dir.
func (w *walk) top() string {
	if w.start.entry != nil {
		return path.Dir(w.start.path)
	}
	return w.start.path
}

func (w *walk) shows(name string, entry fs.DirEntry) bool {
	if entry.IsDir() {
		name += "/"
	} else if !drive.IsRegularEntry(entry) {
		return false
	}
	reason, _ := w.rules.Check(name) // with an error it is closed
	return w.view.waive(name, reason) == selection.Open
}

// visitor is given the paths of one folder's files, and reports whether to go on.
type visitor func(dir folder, files []string) bool

func (w *walk) files(filter filter, visit visitor) {
	w.folder(w.start.dir, w.top(), w.entries, filter, visit)
}

func (w *walk) folder(dir folder, dirPath string, entries []fs.DirEntry, filter filter, visit visitor) bool {
	var files, folders []string
	for _, entry := range entries {
		name := entry.Name()
		if dirPath != "." {
			name = dirPath + "/" + name
		}
		switch {
		case !filter.passes(name, entry.IsDir()) || !w.shows(name, entry):
		case entry.IsDir():
			folders = append(folders, name)
		default:
			files = append(files, name)
		}
	}
	more := w.ctx.Err() == nil && visit(dir, files)
	for i := 0; more && i < len(folders); i++ {
		if sub, entries, err := enter(dir, path.Base(folders[i])); err == nil {
			if w.view.tree.files == nil { // the rules are those on disk, also for a commit's tree
				w.marks[folders[i]] = selection.MarksIn(entries)
			}
			more = w.folder(sub, folders[i], entries, filter, visit)
			sub.close()
		}
	}
	return more
}

// filter narrows a walk by a glob. The zero filter passes everything.
type filter struct {
	globs *glob.Set
	top   string // "" or the walk's folder with a final slash
}

// filter reads a glob from the walk's folder, and from the root too, since models write it either way.
func (w *walk) filter(pattern string) (filter, error) {
	if pattern == "" {
		return filter{}, nil
	}
	if relative, inside := w.view.guard.below(pattern); inside {
		pattern = relative
	}
	globs, err := glob.Compile([]string{pattern})
	return filter{&globs, strings.TrimPrefix(w.top()+"/", "./")}, err
}

func (f filter) passes(name string, isDir bool) bool {
	if f.globs == nil {
		return true
	}
	inner := strings.TrimPrefix(name, f.top)
	if isDir {
		return f.globs.MayMatchUnder(inner) || f.globs.MayMatchUnder(name)
	}
	return f.globs.Match(inner) || f.globs.Match(name)
}

func (t *Tools) ls(ctx context.Context, args arguments) (tool.Result, error) {
	w, err := t.view.walk(ctx, args.Path)
	if err != nil {
		return tool.Result{}, err
	}
	defer w.start.dir.close()
	if w.start.entry != nil {
		return tool.Result{}, about(w.start.path, errors.New("is a file; use Read"))
	}
	rows := newRowPage(args)
	for _, entry := range w.entries {
		row := t.guard.nameToShow(entry.Name())
		if entry.IsDir() {
			row += "/"
		}
		if w.shows(path.Join(w.top(), entry.Name()), entry) && !rows.add(row) {
			break
		}
	}
	return tool.Result{Text: rows.text("The folder holds nothing that you may read.")}, nil
}

func (t *Tools) glob(ctx context.Context, args arguments) (tool.Result, error) {
	w, err := t.view.walk(ctx, args.Path)
	if err != nil {
		return tool.Result{}, err
	}
	defer w.start.dir.close()
	filter, err := w.filter(args.Pattern)
	if err != nil {
		return tool.Result{}, err
	}
	rows := newRowPage(args)
	w.files(filter, func(_ folder, files []string) bool {
		for _, name := range files {
			if !rows.add(t.guard.nameToShow(name)) {
				return false
			}
		}
		return true
	})
	return tool.Result{Text: rows.text("No file matches. Only ** crosses folders, as in **/*.md.")}, ctx.Err()
}

func (g *Guard) nameToShow(name string) string { return diff.Quote(g.opts.Secrets.Mask("", name)) }
