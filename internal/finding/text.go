package finding

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"hypervigilant/internal/diff"
	"hypervigilant/internal/store"
)

const (
	shortDigits = 6 // of an id, and of the hashes that the first release stored
	aroundLines = 3 // that a place remembers on each side
	aroundSlack = 2 // how much further away one of them still counts
	noLine      = "--"
)

// A fileText is one version of a file, masked as the agent sees it. A binary or empty file has one blank line.
type fileText struct {
	path    string
	version string
	text    string // with LF between its lines, and none after the last

	split  []string         // nil until a line is needed
	hashes []string         // of each line; nil until one is needed
	index  map[string][]int // line numbers, by the start of their hash; nil until it is needed
}

func hash(text string) string {
	return hex.EncodeToString(binary.BigEndian.AppendUint64(nil, xxh3.HashString(text))[:6])
}

// sameHash allows for a stored hash that is shorter.
func sameHash(stored, full string) bool { return stored != "" && strings.HasPrefix(full, stored) }

// lines splits the text only when asked, since a listing finds most findings by the version alone.
func (t *fileText) lines() []string {
	if t.split == nil {
		t.split = strings.Split(t.text, "\n")
	}
	return t.split
}

func (t *fileText) hashOf(line int) string {
	if t.hashes == nil {
		t.hashes = make([]string, len(t.lines()))
		for i, text := range t.lines() {
			t.hashes[i] = hash(strings.TrimSpace(text))
		}
	}
	return t.hashes[line-1]
}

// linesWith lists the lines that have a place's Text.
func (t *fileText) linesWith(text string) []int {
	if len(text) < shortDigits {
		return nil
	}
	if t.index == nil {
		t.index = make(map[string][]int, len(t.lines()))
		for line := 1; line <= len(t.lines()); line++ {
			start := t.hashOf(line)[:shortDigits]
			t.index[start] = append(t.index[start], line)
		}
	}
	return slices.DeleteFunc(slices.Clone(t.index[text[:shortDigits]]), func(line int) bool { return !sameHash(text, t.hashOf(line)) })
}

// clamp cuts a run to the lines that the file has.
func (t *fileText) clamp(run diff.Lines) diff.Lines {
	if run.Count <= 0 {
		return diff.Lines{First: max(1, min(run.First, len(t.lines())+1))}
	}
	first := max(1, min(run.First, len(t.lines())))
	return diff.Lines{First: first, Count: min(run.Count, len(t.lines())-first+1)}
}

func (t *fileText) join(run diff.Lines) string {
	run = t.clamp(run)
	return strings.Join(t.lines()[run.First-1:run.Last()], "\n")
}

func linesOf(p store.Place) diff.Lines { return diff.Lines{First: p.Line, Count: p.Lines} }

// place describes a run of this file, so that it can be recognised in other versions.
func (t *fileText) place(run diff.Lines) store.Place {
	run = t.clamp(run)
	p := store.Place{Path: t.path, Line: run.First, Lines: run.Count, File: t.version}
	for distance := 1; distance <= aroundLines; distance++ {
		p.Around += t.mark(run.First-distance) + t.mark(run.Last()+distance)
	}
	if run.Count > 0 {
		p.Text, p.Exact = t.hashOf(run.First), hash(t.join(run))
		p.Unique = len(t.linesWith(p.Text)) == 1
	}
	return p
}

// mark is the short hash of a line near a place. A blank one tells nothing.
func (t *fileText) mark(line int) string {
	if line < 1 || line > len(t.lines()) || strings.TrimSpace(t.lines()[line-1]) == "" {
		return noLine
	}
	return t.hashOf(line)[:len(noLine)]
}

// likeness says, from 0 to 1, how well the surroundings of p fit if it starts at line.
func (t *fileText) likeness(p store.Place, line int) float64 {
	var score, most float64
	for i := range len(p.Around) / len(noLine) {
		mark := p.Around[i*len(noLine):][:len(noLine)]
		if mark == noLine {
			continue
		}
		edge, step := line, -1
		if i%2 == 1 {
			edge, step = line+p.Lines-1, 1
		}
		if most++; t.mark(edge+step*(i/2+1)) == mark {
			score++
			continue
		}
		for distance := 1; distance <= aroundLines+aroundSlack; distance++ {
			if t.mark(edge+step*distance) == mark {
				score += 0.5
				break
			}
		}
	}
	return score / max(1, most)
}

// alike is the likeness at which a line that is common is taken for the same one.
const alike = 0.65

// likeliest picks the line whose surroundings fit p best, and of those the nearest to where p was.
func (t *fileText) likeliest(p store.Place, lines []int) (best int, likeness float64) {
	likeness = -1
	for _, line := range lines {
		if l := t.likeness(p, line); l > likeness || l == likeness && distance(line, p.Line) < distance(best, p.Line) {
			best, likeness = line, l
		}
	}
	return best, likeness
}

func distance(a, b int) int { return max(a-b, b-a) }

// linesExactly lists where all the lines of p stand unchanged.
func (t *fileText) linesExactly(p store.Place) []int {
	return slices.DeleteFunc(t.linesWith(p.Text), func(line int) bool { return hash(t.join(diff.Lines{First: line, Count: p.Lines})) != p.Exact })
}

// search finds the text of p. A first line that was not the only one of its kind needs more to go on.
func (t *fileText) search(p store.Place) (_ store.Place, ok bool) {
	if p.Lines == 0 {
		return p, false
	}
	lines, sure := t.linesWith(p.Text), p.Unique
	if p.Lines > 1 {
		if whole := t.linesExactly(p); len(whole) > 0 {
			lines, sure = whole, sure || len(whole) == 1 && isLong(t.join(diff.Lines{First: whole[0], Count: p.Lines}), 4*longLine)
		}
	}
	line, likeness := t.likeliest(p, lines)
	if len(lines) == 0 || !sure && likeness < alike {
		return p, false
	}
	return t.place(diff.Lines{First: line, Count: p.Lines}), true
}

// longLine is the length from which a line is unlikely to be written twice by chance.
const longLine = 20

func isLong(text string, length int) bool { return len(strings.TrimSpace(text)) >= length }

// guess goes by the surroundings alone, for text that has changed while nobody was looking.
func (t *fileText) guess(p store.Place) (_ store.Place, likeness float64) {
	lines := make([]int, len(t.lines()))
	for i := range lines {
		lines[i] = i + 1
	}
	if p.Lines == 0 {
		lines = append(lines, len(lines)+1)
	}
	line, likeness := t.likeliest(p, lines)
	return t.place(diff.Lines{First: line, Count: p.Lines}), likeness
}
