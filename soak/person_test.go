//go:build linux

package soak

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	maxFiles = 4
	maxLines = 12
)

// person saves files of their own in the ways that editors do, and remembers which lines should stand.
// Each save adds a line, so no version of a file occurs twice.
type person struct {
	name, dir string
	random    *rand.Rand
	files     []string
	lines     map[string]bool // by ID
	saves     int
}

func (p *person) save() error {
	p.saves++
	id := fmt.Sprint(p.name, p.saves)
	p.lines[id] = true
	line, fresh := fmt.Sprintf("line %s %s\n", id, []string{"teh", "the"}[p.random.IntN(2)]), filepath.Join(p.dir, id+".md")
	if len(p.files) < maxFiles {
		p.files = append(p.files, fresh)
		return replace(fresh, line)
	}
	i := p.random.IntN(len(p.files))
	path := p.files[i]
	switch way := p.random.IntN(20); {
	case way < 6:
		return appendTo(path, line)
	case way < 12:
		return p.rewrite(path, line, replace)
	case way < 18:
		return p.rewrite(path, line, func(path, text string) error { return os.WriteFile(path, []byte(text), 0o644) })
	case way < 19:
		p.files[i] = fresh
		return errors.Join(os.Rename(path, fresh), appendTo(fresh, line))
	}
	text, err := os.ReadFile(path)
	p.forget(string(text))
	p.files[i] = fresh
	return errors.Join(err, os.Remove(path), replace(fresh, line))
}

// rewrite adds a line, and drops the oldest ones of a long file.
func (p *person) rewrite(path, line string, write func(path, text string) error) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	lines := append(slices.Collect(strings.Lines(string(text))), line)
	surplus := max(0, len(lines)-maxLines)
	p.forget(strings.Join(lines[:surplus], ""))
	return write(path, strings.Join(lines[surplus:], ""))
}

func (p *person) forget(text string) {
	for _, line := range anyLine.FindAllStringSubmatch(text, -1) {
		delete(p.lines, line[1])
	}
}

func appendTo(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// readTree reads the files of dir that match a pattern.
func readTree(dir, pattern string) (tree, error) {
	names, err := fs.Glob(os.DirFS(dir), pattern)
	files := tree{}
	for _, name := range names {
		text, failed := os.ReadFile(filepath.Join(dir, name))
		files[name], err = string(text), errors.Join(err, failed)
	}
	return files, err
}
