package excerpt

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
)

// asCells turns a change of a Jupyter notebook into one of its cells' source. It returns any other change as it is.
func asCells(c change.Change) (_ change.Change, isNotebook bool) {
	if !hasNotebookName(c.Path) {
		return c, false
	}
	before, oldIs := cellsOf(c.Old)
	after, newIs := cellsOf(c.New)
	if oldIs && newIs {
		c.Old, c.New = before, after
	}
	return c, oldIs && newIs
}

func hasNotebookName(name string) bool { return strings.EqualFold(path.Ext(name), ".ipynb") }

func cellsOf(v *change.Version) (*change.Version, bool) {
	if v == nil {
		return nil, true
	}
	// A struct would take "Source" for "source", and so show other code than Jupyter runs.
	var notebook map[string]json.RawMessage
	var all []map[string]json.RawMessage
	if json.Unmarshal([]byte(diff.Decode(v.Text)), &notebook) != nil || json.Unmarshal(notebook["cells"], &all) != nil {
		return nil, false
	}
	var text []byte
	for _, cell := range all { // without numbers, which one new cell would all change
		var kind, code source
		if json.Unmarshal(cell["cell_type"], &kind) != nil || json.Unmarshal(cell["source"], &code) != nil {
			return nil, false
		}
		text = fmt.Appendf(text, "# %%%% [%s]\n%s\n\n", kind, strings.TrimSuffix(string(code), "\n"))
	}
	cells := change.NewVersion(text)
	cells.Mode = v.Mode
	return cells, !cells.Binary
}

// source is a cell's text, which a notebook holds as one string or as a list of lines.
type source string

func (s *source) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) != nil {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = source(strings.Join(lines, ""))
	return nil
}

func notebookNote(cells change.Change) string {
	if change.Same(cells.Old, cells.New) {
		return "a notebook in which no cell's source changed"
	}
	return "a notebook, shown as its cells' source without outputs; the line numbers are not the file's"
}

// alsoAsCode masks a notebook's text by the syntax of its cells too, since its name stands for JSON.
func alsoAsCode(mask func(path, text string) string) func(path, text string) string {
	return func(name, text string) string {
		if text = mask(name, text); hasNotebookName(name) {
			return mask(name+".py", text)
		}
		return text
	}
}
