package guard

import (
	"strings"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/secret"
)

const byteOrderMark = "\uFEFF"

// document is one version of a text file, as it is and as the agent sees it.
type document struct {
	version *change.Version // nil when the file does not exist
	text    string          // decoded, and with LF for CRLF
	masked  string
}

func (g *Guard) load(at *place) (*document, error) {
	data, err := at.read(maxFile)
	if err != nil {
		return nil, err
	}
	version := change.NewVersion(data)
	if version.Binary {
		return nil, about(at.path, errBinary)
	}
	text := plainText(data)
	return &document{version, text, g.opts.Secrets.Mask(at.path, text)}, nil
}

func plainText(data []byte) string { return diff.WithLF(diff.Decode(data)) }

// stretch is text without a secret. It stands in both forms of a document.
type stretch struct{ inText, inMasked, size int }

// stretches leaves out each line's part from its first mask to its last.
// It goes by the masks alone, never by what they hide.
func (d *document) stretches() []stretch {
	var all []stretch
	var open stretch
	inText, inMasked := 0, 0
	for masked := range strings.Lines(d.masked) {
		line := d.text[inText:]
		if end := strings.IndexByte(line, '\n'); end >= 0 {
			line = line[:end+1]
		}
		if first := strings.Index(masked, secret.Placeholder); first >= 0 && line != masked {
			open.size = inMasked + first - open.inMasked
			all = append(all, open)
			tail := len(masked) - strings.LastIndex(masked, secret.Placeholder) - len(secret.Placeholder)
			open = stretch{inText: inText + len(line) - tail, inMasked: inMasked + len(masked) - tail}
		}
		inText, inMasked = inText+len(line), inMasked+len(masked)
	}
	open.size = inMasked - open.inMasked
	return append(all, open)
}

// occurrences finds old outside the secrets, where fits allows, and returns its offsets in both forms.
// With overlapping, "aa" stands twice in "aaa".
func (d *document) occurrences(old string, overlapping bool, fits func(start, end int) bool) (inText, inMasked []int) {
	for _, s := range d.stretches() {
		visible := d.masked[s.inMasked : s.inMasked+s.size]
		for from := 0; !overlapping || len(inText) < maxCounted; {
			at := strings.Index(visible[from:], old)
			if at < 0 {
				break
			}
			at += from
			from = at + 1
			if !fits(s.inText+at, s.inText+at+len(old)) {
				continue
			}
			inText, inMasked = append(inText, s.inText+at), append(inMasked, s.inMasked+at)
			if !overlapping {
				from = at + len(old)
			}
		}
	}
	return inText, inMasked
}

// maxCounted is where counting ambiguous matches stops.
const maxCounted = 100

// replaceAt puts replacement in the place of the size bytes at each offset.
func replaceAt(text string, offsets []int, size int, replacement string) string {
	var out strings.Builder
	done := 0
	for _, at := range offsets {
		out.WriteString(text[done:at])
		out.WriteString(replacement)
		done = at + size
	}
	out.WriteString(text[done:])
	return out.String()
}
