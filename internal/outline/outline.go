// Package outline finds the function or the section that a line lies in.
//
// It has no parser for any language. Code is read by its indentation, and prose by its headings.
package outline

import (
	"path"
	"slices"
	"strings"
)

// Block is the lines [From, To) of a text, counted from 0.
type Block struct {
	From, To int
	Head     int // the line that names the function or section, or -1. It lies before From if the whole is too large.
}

// Outline is the structure of one version of a file.
type Outline interface {
	// Around returns the function or section that holds a line or, if that is too large, the largest part of it that is not.
	Around(line int) Block
}

// Of reads the lines of the file at a path.
func Of(name string, lines []string) Outline {
	if IsProse(name) {
		return newProse(strings.ToLower(path.Ext(name)), lines)
	}
	return code(lines)
}

var (
	proseExtensions = []string{".md", ".markdown", ".mdx", ".txt", ".text", ".rst", ".adoc", ".asciidoc", ".org", ".tex", ".typ", ".qmd"}
	proseNames      = []string{"readme", "changelog", "license", "notes", "todo"}
)

// IsProse tells writing from code, configuration and data by a file's name.
func IsProse(name string) bool {
	name = strings.ToLower(path.Base(name))
	if name == "cmakelists.txt" || strings.HasPrefix(name, "requirements") && path.Ext(name) == ".txt" {
		return false
	}
	return slices.Contains(proseExtensions, path.Ext(name)) || slices.Contains(proseNames, name)
}

// Bound is the most that may be shown of something.
type Bound struct{ Lines, Bytes int }

// Fits reports whether lines are within the bound.
func (b Bound) Fits(lines []string) bool {
	if len(lines) > b.Lines {
		return false
	}
	for _, line := range lines {
		b.Bytes -= len(line)
	}
	return b.Bytes >= 0
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }
