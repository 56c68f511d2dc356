// Package diff writes changes as git patches, finds renames, and reverses an edit.
package diff

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"hypervigilant/internal/change"
)

const ordinaryMode = 0o100644

// File is one change as the agent reads it.
type File struct {
	// Text is notes, then a patch. A note is a line that starts with "# ": git apply skips it,
	// and no line of a patch starts that way.
	Text           string
	Added, Removed int
	Complete       bool // Text holds every line of the new version

	hunks []*gitdiff.TextFragment
}

// Shows reports whether Text holds a line of the new version, counted from 1.
func (f File) Shows(line int) bool {
	return slices.ContainsFunc(f.hunks, func(h *gitdiff.TextFragment) bool {
		return h.NewPosition <= int64(line) && int64(line) < h.NewPosition+h.NewLines
	})
}

// Patch describes c as git would. Mask is as for Compare.
func Patch(c change.Change, mask func(path, text string) string) File {
	comparison := Compare(c, mask)
	return comparison.File(func(e Edit) Context { return Context{From: e.ReplStart - contextLines, To: e.ReplEnd + contextLines} })
}

// Comparison is the two sides of a change, line by line, and the edits between them.
type Comparison struct {
	Old, New []string
	Edits    []Edit

	change change.Change
	header *gitdiff.File
	path   string // masked
	notes  []string
	marked int // lines that MarkWords has moved from Edits to notes
}

// Compare finds the edits of c. Mask, unless nil, is applied to the whole old and new texts, and to the file's names.
func Compare(c change.Change, mask func(path, text string) string) *Comparison {
	before, after, notes := compared(c, mask)
	d := &Comparison{Old: splitLines(before), New: splitLines(after), change: c, header: header(c), path: c.Path, notes: notes}
	d.Edits = edits(d.Old, d.New)
	if mask != nil {
		d.header.OldName, d.header.NewName, d.path = mask("", d.header.OldName), mask("", d.header.NewName), mask("", c.Path)
	}
	return d
}

// Note adds a line before the patch.
func (d *Comparison) Note(text string) { d.notes = append(d.notes, text) }

// File writes the notes and the patch, with each edit in the context that around gives it.
func (d *Comparison) File(around func(Edit) Context) File {
	c, patch := d.change, *d.header
	patch.TextFragments = d.hunks(around)

	file := File{Added: d.marked, Removed: d.marked, Complete: c.New != nil && c.New.Size == 0, hunks: patch.TextFragments}
	for _, fragment := range patch.TextFragments {
		file.Added += int(fragment.LinesAdded)
		file.Removed += int(fragment.LinesDeleted)
		file.Complete = int(fragment.NewLines) == len(d.New)
	}
	var text strings.Builder
	for _, note := range d.notes {
		text.WriteString("# " + Quote(d.path) + ": " + note + "\n")
	}
	// Git refuses a header that changes nothing, and would create a binary file empty.
	whole := (patch.IsNew || patch.IsDelete) && !cmp.Or(c.New, c.Old).Binary
	moved := patch.IsRename || c.Old != nil && c.New != nil && patch.OldMode != 0
	if whole || moved || len(patch.TextFragments) > 0 {
		text.WriteString(withReadableNames(patch.String()))
	}
	file.Text = text.String()
	return file
}

func header(c change.Change) *gitdiff.File {
	mode := func(v *change.Version) fs.FileMode { return fs.FileMode(cmp.Or(v.Mode, ordinaryMode)) }
	switch {
	case c.Old == nil:
		return &gitdiff.File{NewName: c.Path, IsNew: true, NewMode: mode(c.New)}
	case c.New == nil:
		return &gitdiff.File{OldName: c.From(), IsDelete: true, OldMode: mode(c.Old)}
	}
	f := &gitdiff.File{OldName: c.From(), NewName: c.Path, IsRename: c.From() != c.Path}
	if mode(c.Old) != mode(c.New) {
		f.OldMode, f.NewMode = mode(c.Old), mode(c.New)
	}
	return f
}

// compared returns the two texts to compare, and notes on what their difference does not show.
func compared(c change.Change, mask func(path, text string) string) (before, after string, notes []string) {
	switch last := cmp.Or(c.New, c.Old); {
	case last.IsWithheld():
		return "", "", []string{"renamed to a secret file, so its text is not shown"}
	case last.Binary:
		return "", "", []string{fmt.Sprintf("binary file, %s, %d bytes", c.Event(), last.Size)}
	case change.Same(c.Old, c.New):
		return "", "", nil
	case c.Old != nil && c.Old.Binary:
		notes = append(notes, "was binary, so all its text is shown as new")
	}
	before, oldNote := shown(c.Old)
	after, newNote := shown(c.New)
	if note := cmp.Or(newNote, oldNote); note != "" {
		notes = append(notes, note)
	}
	if c.Old != nil && c.New != nil && !c.Old.Binary {
		if only := invisibleChange(before, after); only != "" {
			return "", "", []string{only}
		}
	}
	if mask == nil {
		return before, after, notes
	}
	differed := before != after
	before, after = mask(c.Path, before), mask(c.Path, after)
	if c.OldPath != "" { // both names must allow a secret
		before, after = mask(c.OldPath, before), mask(c.OldPath, after)
	}
	if differed && before == after {
		return "", "", []string{"only a masked secret changed"}
	}
	return before, after, notes
}

// shown is Decode, except that UTF-8 keeps its byte-order mark so that the patch applies.
func shown(v *change.Version) (text, note string) {
	switch {
	case v == nil:
		return "", ""
	case change.UTF16Order(v.Text) != nil:
		return Decode(v.Text), "UTF-16, shown as UTF-8"
	case bytes.IndexByte(v.Text, 0) >= 0:
		return strings.ReplaceAll(Decode(v.Text), "\x00", `\x00`), `holds null bytes, which are shown as \x00`
	case !utf8.Valid(v.Text):
		return Decode(v.Text), `not UTF-8, so other bytes are shown as \xNN`
	}
	return string(v.Text), ""
}

func invisibleChange(before, after string) string {
	switch {
	case before == after:
		return "only the encoding changed"
	case WithLF(before) != WithLF(after):
		return ""
	case len(after) > len(before):
		return "only line endings changed, to CRLF"
	case len(after) < len(before):
		return "only line endings changed, to LF"
	}
	return "only line endings changed"
}

// Quote makes a path safe to put on one line. Ordinary names, in any script, stay as they are.
func Quote(path string) string {
	if quoted := strconv.Quote(path); len(quoted) != len(path)+2 {
		return quoted
	}
	return path
}

// withReadableNames drops the octal quoting of names that need none, as core.quotePath=false does:
// the model has to repeat these names to its tools.
func withReadableNames(patch string) string {
	end := strings.Index(patch, "\n@@ ")
	if end < 0 {
		end = len(patch)
	}
	head := patch[:end]
	if !strings.Contains(head, `"`) {
		return patch
	}
	var out strings.Builder
	for at := strings.IndexByte(head, '"'); at >= 0; at = strings.IndexByte(head, '"') {
		// Git's escapes are a subset of Go's.
		quoted, _ := strconv.QuotedPrefix(head[at:])
		name, _ := strconv.Unquote(quoted)
		if Quote(name) != name {
			name = quoted
		}
		out.WriteString(head[:at] + name)
		head = head[at+len(quoted):]
	}
	return out.String() + head + patch[end:]
}
