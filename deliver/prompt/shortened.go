package prompt

import (
	"cmp"
	"io/fs"

	"hypervigilant/internal/change"
	"hypervigilant/internal/drive"
	"hypervigilant/internal/excerpt"
	"hypervigilant/internal/selection"
)

// maxBaseFile bounds a file that is read from the base.
const maxBaseFile = 8 << 20

// Shortened says why a change is given as one line, whatever the room, or is "".
// What it goes by must have held before the change too, or a change could hide itself.
func (w *Writer) Shortened(c change.Change) string {
	last := cmp.Or(c.New, c.Old)
	if last.Binary {
		return "" // its patch is one line as it is
	}
	if why := w.shortenedByName(c.Path); why != "" && w.shortenedByName(c.From()) != "" {
		return why
	}
	if !excerpt.SaysGenerated(last.Text) || !excerpt.SaysGenerated(cmp.Or(c.Old, c.New).Text) {
		return ""
	}
	// In a review that comes in parts, Old may hold the mark that an earlier part added.
	if text, isThere := w.inBase(c.From()); isThere && !excerpt.SaysGenerated(text) {
		return ""
	}
	return "generated"
}

func (w *Writer) shortenedByName(name string) string {
	if w.attributes == nil {
		w.attributes = selection.NewAttributes(func(path string) []byte {
			text, _ := w.inBase(path)
			return text
		})
	}
	// An attribute also has the last word on a file that would be shortened by its name.
	switch diff, generated := w.attributes.Value(name, "diff"), w.attributes.Value(name, "linguist-generated"); {
	case diff == "false":
		return "marked -diff"
	case generated == "true":
		return "generated"
	case generated == "false":
		return ""
	case excerpt.IsLockFile(name):
		return "a lock file"
	case excerpt.IsMinified(name):
		return "generated"
	}
	return ""
}

// inBase needs no check of access, since none of the text is sent.
func (w *Writer) inBase(path string) (text []byte, isThere bool) {
	tree := w.Base(path)
	if info, err := fs.Lstat(tree, path); err != nil || !drive.IsRegular(info) || info.Size() > maxBaseFile {
		return nil, false
	}
	text, err := fs.ReadFile(tree, path)
	return text, err == nil
}
