package glob

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	anyDepth    = "**"
	wildcards   = `*?[\`
	maxSegments = 63
)

// pattern is one glob without braces. Doublestar does the matching. What it cannot say is
// whether a folder is worth entering, and for that the glob is kept in segments too.
type pattern struct {
	glob     string
	segments []string
	// folders matches the folders that are matched with all below them; "" if there are none.
	folders string
	// Every match holds this text. Each listed file is matched, and without these shortcuts
	// BenchmarkDefaultSelection takes five times as long.
	suffix, inside string
	bySuffix       bool // the suffix alone decides, as in **/*.md
}

func newPattern(segments []string) pattern {
	p := pattern{glob: WithinNames(strings.Join(segments, "/")), segments: segments}
	last := segments[len(segments)-1]
	p.suffix = last[strings.LastIndexAny(last, wildcards+"]")+1:]
	p.bySuffix = p.glob == anyDepth+"/*"+p.suffix
	for _, segment := range segments {
		if len(segment) > len(p.inside) && !strings.ContainsAny(segment, wildcards) {
			p.inside = segment
		}
	}
	if whole := strings.TrimSuffix(p.glob, "/*"); strings.HasSuffix(whole, anyDepth) {
		p.folders = whole
	}
	return p
}

// WithinNames keeps the negated classes of a doublestar pattern from matching a slash.
func WithinNames(glob string) string {
	if !strings.Contains(glob, "[") {
		return glob
	}
	return strings.NewReplacer(`\[`, `\[`, "[!-", `[!/\-`, "[^-", `[!/\-`, "[!", "[!/", "[^", "[!/").Replace(glob)
}

func (p *pattern) match(path string) bool {
	return strings.HasSuffix(path, p.suffix) && strings.Contains(path, p.inside) && (p.bySuffix || matches(p.glob, path))
}

// matches lets a final /** stand for nothing in every case. Doublestar does not after a *, as in a*/**.
func matches(glob, path string) bool {
	return doublestar.MatchUnvalidated(glob, path) ||
		strings.HasSuffix(glob, "*/**") && doublestar.MatchUnvalidated(strings.TrimSuffix(glob, "/**"), path)
}

func (p *pattern) mayMatchUnder(dir string) bool {
	if isRoot(dir) {
		return true
	}
	rest := p.segments
	for name := range strings.SplitSeq(dir, "/") {
		if rest[0] == anyDepth {
			return true
		}
		if len(rest) == 1 || !doublestar.MatchUnvalidated(rest[0], name) {
			return false
		}
		rest = rest[1:]
	}
	return true
}

func (p *pattern) matchesAllUnder(dir string) bool {
	if isRoot(dir) {
		return p.folders == anyDepth
	}
	return p.folders != "" && strings.Contains(dir, p.inside) && matches(p.folders, dir)
}

func isRoot(dir string) bool { return dir == "" || dir == "." }
