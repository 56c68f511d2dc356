package finding

import "hypervigilant/internal/diff"

// Lines are those that the finding's Fix replaces.
func (l Located) Lines() diff.Lines {
	return diff.Lines{First: l.Line, Count: l.LastLine() - l.Line + 1}
}

// Fits reports whether a version of the finding's file holds the reported lines just where l has them.
// The file may have been saved since l was located.
func (tr *Tracker) Fits(l Located, file []byte) bool {
	return hash(tr.view(Tree{}).read(l.Path, file).join(l.Lines())) == l.Places[0].Exact
}
