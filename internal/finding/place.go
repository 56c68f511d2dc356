package finding

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/store"
)

// A page is one version of a file, as the agent sees it. A binary or empty file has one blank line.
type page struct {
	path    string
	text    string
	version string
	anchors []string // a hash of each line
}

func (tr *Tracker) page(path string, raw []byte) *page {
	if change.IsBinary(raw) {
		raw = nil
	}
	text := tr.secrets.Mask(path, diff.Decode(raw))
	p := &page{path: path, text: text, version: shortHash(text)}
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		p.anchors = append(p.anchors, shortHash(strings.TrimSpace(line)))
	}
	return p
}

func shortHash(text string) string {
	return hex.EncodeToString(binary.BigEndian.AppendUint64(nil, xxh3.HashString(text))[:3])
}

func (p *page) anchor(line int) string { return p.anchors[line-1] }

// pin puts f on a line of this page.
func (p *page) pin(f *store.Finding, line int) {
	f.Line, f.Version, f.Anchor = line, p.version, p.anchor(line)
}

// find returns the line that holds f's text and is nearest to where f was, or 0.
func (p *page) find(f store.Finding) int {
	near := max(1, min(f.Line, len(p.anchors)))
	if f.Version == p.version {
		return near
	}
	for distance := range len(p.anchors) {
		for _, line := range []int{near + distance, near - distance} {
			if line >= 1 && line <= len(p.anchors) && p.anchor(line) == f.Anchor {
				return line
			}
		}
	}
	return 0
}

// seek moves f to its text on this page. Where that is gone f stays about where it was, and keeps looking.
func (p *page) seek(f *store.Finding) {
	if line := p.find(*f); line > 0 {
		p.pin(f, line)
	} else {
		f.Line = min(f.Line, len(p.anchors))
	}
}

// Follow moves findings along with their files and lines, and resolves those of deleted files.
// Following the same changes again does nothing.
func (tr *Tracker) Follow(changes []change.Change) error {
	return tr.update(func(all []store.Finding) (moved []store.Finding, _ error) {
		byPath := map[string][]store.Finding{}
		for _, f := range all {
			if f.State != store.FindingResolved {
				byPath[f.Path] = append(byPath[f.Path], f)
			}
		}
		for _, c := range changes {
			affected := byPath[c.From()]
			if c.OldPath != "" {
				affected = slices.Concat(affected, byPath[c.Path])
			}
			if len(affected) > 0 {
				moved = append(moved, moveEach(affected, tr.mover(c))...)
			}
		}
		return moved, nil
	})
}

// moveEach returns the findings that move changed.
func moveEach(findings []store.Finding, move func(*store.Finding)) (moved []store.Finding) {
	for _, was := range findings {
		f := was
		if move(&f); f.Issue != was.Issue || f.State != was.State || f.Version != was.Version {
			moved = append(moved, f)
		}
	}
	return moved
}

func (tr *Tracker) mover(c change.Change) func(*store.Finding) {
	if c.New == nil {
		return func(f *store.Finding) {
			if f.State == store.FindingOpen {
				f.State = store.FindingResolved
			}
		}
	}
	before, after := &page{}, tr.page(c.Path, c.New.Text)
	if c.Old != nil {
		before = tr.page(c.From(), c.Old.Text)
	}
	lineAfter := diff.LineMap(before.text, after.text)
	return func(f *store.Finding) {
		f.Path = c.Path
		if f.Version != before.version {
			after.seek(f)
		} else if line := lineAfter(f.Line); after.anchor(line) == f.Anchor {
			after.pin(f, line)
		} else if elsewhere := after.find(*f); elsewhere > 0 && before.count(f.Anchor) == 1 {
			after.pin(f, elsewhere) // cut and pasted
		} else {
			after.pin(f, line)
		}
	}
}

func (p *page) count(anchor string) (n int) {
	for _, held := range p.anchors {
		if held == anchor {
			n++
		}
	}
	return n
}
