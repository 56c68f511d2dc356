package guard

import (
	"slices"
	"sort"
	"strings"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/secret"
)

const byteOrderMark = "\uFEFF"

// maxCounted is where counting ambiguous matches stops.
const maxCounted = 100

// document is one version of a text file, as it is and as the agent sees it.
type document struct {
	version *change.Version // nil when the file does not exist
	text    string          // decoded, and with LF for CRLF
	secrets []secret.Span   // in text
	masked  string
}

func (g *Guard) load(at *location) (*document, error) {
	data, err := at.read(maxFile)
	if err != nil {
		return nil, err
	}
	version := change.NewVersion(data)
	if version.Binary {
		return nil, about(at.path, errBinary)
	}
	text := plainText(data)
	secrets := g.opts.Secrets.Find(at.path, text)
	return &document{version, text, secrets, secret.Cover(text, secrets)}, nil
}

func plainText(data []byte) string { return diff.WithLF(diff.Decode(data)) }

// A match is a part of a document's text.
type match struct{ start, end int }

// matches finds old in the masked text, where fits allows. A match holds a mask whole or not at all,
// so nothing depends on what a mask hides. With overlapping, "aa" stands twice in "aaa".
func (d *document) matches(old string, overlapping bool, fits func(start, end int) bool) (all []match) {
	inText := d.offsets()
	for from := 0; !overlapping || len(all) < maxCounted; {
		at := strings.Index(d.masked[from:], old)
		if at < 0 {
			break
		}
		at += from
		from = at + 1
		m := match{inText(at), inText(at + len(old))}
		if m.start < 0 || m.end < 0 || !fits(m.start, m.end) {
			continue
		}
		if all = append(all, m); !overlapping {
			from = at + len(old)
		}
	}
	return all
}

// offsets returns a function that turns an offset in the masked text into one in the text, or -1 inside a mask.
func (d *document) offsets() func(inMasked int) int {
	ends, shift := make([]int, len(d.secrets)), 0 // of the masks, in the masked text
	for i, s := range d.secrets {
		shift += len(secret.Placeholder) - (s.End - s.Start)
		ends[i] = s.End + shift
	}
	return func(at int) int {
		passed := sort.SearchInts(ends, at+1)
		switch {
		case passed < len(ends) && at > ends[passed]-len(secret.Placeholder):
			return -1
		case passed == 0:
			return at
		}
		return d.secrets[passed-1].End + at - ends[passed-1]
	}
}

// replaced is the text with replacement in the place of each match.
func (d *document) replaced(matches []match, replacement string) string {
	var out strings.Builder
	done := 0
	for _, m := range matches {
		out.WriteString(d.text[done:m.start])
		out.WriteString(replacement)
		done = m.end
	}
	out.WriteString(d.text[done:])
	return out.String()
}

// secretsAfter sorts the secrets into those that replacing the matches by size bytes each removes,
// and those that it keeps, which are given at their new places.
func (d *document) secretsAfter(matches []match, size int) (kept, removed []secret.Span) {
	shift := 0
	for _, s := range d.secrets {
		for ; len(matches) > 0 && matches[0].end <= s.Start; matches = matches[1:] {
			shift += size - (matches[0].end - matches[0].start)
		}
		if len(matches) > 0 && matches[0].start <= s.Start {
			removed = append(removed, s)
		} else {
			kept = append(kept, secret.Span{Start: s.Start + shift, End: s.End + shift, ByKey: s.ByKey})
		}
	}
	return kept, removed
}

func holdsToken(secrets []secret.Span) bool {
	return slices.ContainsFunc(secrets, func(s secret.Span) bool { return !s.ByKey })
}
