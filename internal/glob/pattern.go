package glob

import (
	"math/bits"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	anyDepth    = "**"
	wildcards   = `*?[\`
	maxSegments = 63 // one bit each in places, and one for the end
)

// pattern is one glob without braces. It is followed a segment at a time, so
// that the same steps answer for a file and for a whole folder.
type pattern struct {
	segments []string
	// Text that every match holds: it rules out most paths without a walk.
	suffix, inside string
	bySuffix       bool // the suffix alone decides, as in **/*.md
}

// places has bit i set when the path so far can be followed by segment i.
type places uint64

func newPattern(segments []string) pattern {
	p := pattern{segments: segments}
	last := segments[len(segments)-1]
	p.suffix = last[strings.LastIndexAny(last, wildcards+"]")+1:]
	p.bySuffix = len(segments) == 2 && segments[0] == anyDepth && last == "*"+p.suffix
	for _, segment := range segments {
		if len(segment) > len(p.inside) && !strings.ContainsAny(segment, wildcards) {
			p.inside = segment
		}
	}
	return p
}

func (p *pattern) match(path string) bool {
	if !strings.HasSuffix(path, p.suffix) || !strings.Contains(path, p.inside) {
		return false
	}
	return p.bySuffix || p.follow(path)&p.end() != 0
}

func (p *pattern) mayMatchUnder(dir string) bool {
	return p.segments[0] == anyDepth || p.follow(dir)&^p.end() != 0
}

func (p *pattern) matchesAllUnder(dir string) bool {
	last := len(p.segments) - 1
	if last > 0 && p.segments[last] == "*" {
		last--
	}
	return p.segments[last] == anyDepth && strings.Contains(dir, p.inside) && p.follow(dir)&(1<<last) != 0
}

func (p *pattern) end() places { return 1 << len(p.segments) }

// follow returns where in the pattern path can end.
func (p *pattern) follow(path string) places {
	at := p.enter(0)
	if path == "" || path == "." {
		return at
	}
	for name := range strings.SplitSeq(path, "/") {
		var next places
		for rest := at &^ p.end(); rest != 0; rest &= rest - 1 {
			i := bits.TrailingZeros64(uint64(rest))
			if p.segments[i] == anyDepth {
				next |= p.enter(i)
			} else if doublestar.MatchUnvalidated(p.segments[i], name) {
				next |= p.enter(i + 1)
			}
		}
		if at = next; at == 0 {
			break
		}
	}
	return at
}

// enter is place i, and the one after it when ** lets the path skip there.
func (p *pattern) enter(i int) places {
	if i < len(p.segments) && p.segments[i] == anyDepth {
		return 0b11 << i
	}
	return 1 << i
}
