package secret

import (
	"cmp"
	"strings"
)

const (
	keyRun     = 32 // base64 this long is key material, whatever stands around it
	keyPadding = 8  // blank lines and armour headers in a row that a block may hold
	keyEnd     = "-----END"
	puttyKey   = "Private-Lines: "
)

// A keyBlock finds private keys, and remembers whether the text so far ends inside one. A block
// needs no end line, and it masks only what looks like a key: a line that merely names the
// header cannot hide the code below it from review.
type keyBlock struct {
	open bool
	idle int // lines since the header or the last key material
}

func (k *keyBlock) find(text string) (found []Span) {
	if !k.open && !strings.Contains(text, "PRIVATE KEY") && !strings.Contains(text, puttyKey) {
		return nil
	}
	at := 0
	for line := range strings.Lines(text) {
		for line != "" {
			end := headerEnd(line)
			part := line[:cmp.Or(end, len(line))]
			if k.open {
				found = k.read(found, at, part)
			}
			if end > 0 {
				*k = keyBlock{open: true}
			}
			at, line = at+len(part), line[len(part):]
		}
	}
	return found
}

// read adds the key material in one line of an open block, and closes the block where the key ends.
func (k *keyBlock) read(found []Span, at int, line string) []Span {
	inside, _, closed := strings.Cut(line, keyEnd)
	before := len(found)
	found = appendKeyMaterial(found, at, inside)
	if k.idle++; len(found) > before {
		k.idle = 0
	}
	padding := len(undecorated(inside)) < 4 || strings.Contains(inside, ": ")
	k.open = !closed && (k.idle == 0 || padding && k.idle <= keyPadding)
	return found
}

// headerEnd returns where the first header of a private key in line ends, or 0.
func headerEnd(line string) int {
	if strings.HasPrefix(line, puttyKey) {
		return len(puttyKey)
	}
	for from := 0; ; {
		at := strings.Index(line[from:], "PRIVATE KEY")
		if at < 0 {
			return 0
		}
		at += from
		from = at + len("PRIVATE KEY")
		rest := strings.TrimPrefix(line[from:], " BLOCK")
		rest = strings.TrimPrefix(rest, " ")
		before := line[max(0, at-len("BEGIN SSH2 ENCRYPTED ")):at]
		if strings.HasPrefix(rest, "----") && strings.Contains(before, "BEGIN ") {
			return len(line) - len(strings.TrimPrefix(rest[4:], "-"))
		}
	}
}

// undecorated strips what quotes or indents a key in source code, YAML or Markdown.
func undecorated(line string) string {
	return strings.Trim(strings.TrimPrefix(strings.TrimSpace(line), "// "), " \t\"'`,;+#>")
}

func appendKeyMaterial(found []Span, at int, line string) []Span {
	const base64 = `+/=-_\` // with the backslash of \n, for a key on one line
	if word := undecorated(line); len(word) >= 4 && len(word) < keyRun && run(word, base64) == len(word) {
		at += strings.Index(line, word)
		return append(found, Span{Start: at, End: at + len(word)})
	}
	for line != "" {
		n := run(line, base64)
		if n >= keyRun {
			n = len(strings.TrimRight(line[:run(line, base64+" ")], " "))
			found = append(found, Span{Start: at, End: at + n})
		}
		n = max(n, 1)
		at, line = at+n, line[n:]
	}
	return found
}
