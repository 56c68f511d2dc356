package secret

import "strings"

const (
	keyRun     = 32 // base64 this long is key material, whatever stands around it
	keyPadding = 8  // blank lines and armour headers in a row that a block may hold
	keyEnd     = "-----END"
	puttyKey   = "Private-Lines: "
)

// A keyBlock masks private keys, and remembers whether the text so far ends inside one. A block
// needs no end line, and it masks only what looks like a key: a line that merely names the
// header cannot hide the code below it from review.
type keyBlock struct {
	open bool
	idle int // lines since the header or the last key material
}

func (k *keyBlock) mask(text string) string {
	if !k.open && !strings.Contains(text, "PRIVATE KEY") && !strings.Contains(text, puttyKey) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for line := range strings.Lines(text) {
		for line != "" {
			line = k.step(&out, line)
		}
	}
	return out.String()
}

// step writes a line up to where a block opens or closes, and returns the rest.
func (k *keyBlock) step(out *strings.Builder, line string) string {
	body, rest := line, ""
	if end := headerEnd(line); end > 0 {
		body, rest = line[:end], line[end:]
		defer func() { *k = keyBlock{open: true} }()
	}
	if !k.open {
		out.WriteString(body)
		return rest
	}
	inside, _, closed := strings.Cut(body, keyEnd)
	masked := maskKeyMaterial(inside)
	out.WriteString(masked)
	out.WriteString(body[len(inside):])
	if k.idle++; masked != inside {
		k.idle = 0
	}
	padding := len(undecorated(inside)) < 4 || strings.Contains(inside, ": ")
	k.open = !closed && (k.idle == 0 || padding && k.idle <= keyPadding)
	return rest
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

func maskKeyMaterial(line string) string {
	const base64 = `+/=\` // with the backslash of \n, for a key on one line
	if word := undecorated(line); len(word) >= 4 && len(word) < keyRun && run(word, base64+"-_") == len(word) {
		return strings.Replace(line, word, Placeholder, 1)
	}
	var out strings.Builder
	for line != "" {
		n := run(line, base64+"-_")
		if n >= keyRun {
			n = len(strings.TrimRight(line[:run(line, base64+"-_ ")], " "))
			out.WriteString(Placeholder)
		} else {
			n = max(n, 1)
			out.WriteString(line[:n])
		}
		line = line[n:]
	}
	return out.String()
}
