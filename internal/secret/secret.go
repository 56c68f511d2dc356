// Package secret keeps secrets on this machine. It knows them in three ways:
//
//   - a whole file by its name (names.go);
//   - a token or a private key by its shape (tokens.go, privatekeys.go);
//   - any other value by the key that it stands under, as in `password: hunter2` (values.go).
//
// The last two find spans of text, and Mask puts a placeholder in the place of each.
//
// Masking is our own because it runs on every patch and on every file that a search matches, and has
// to find plain passwords too. The secret-detector library took 1 s for a MiB, and missed a GitHub
// token in five of six ordinary places. Gitleaks 8.30 reads 3 MB a second, and as it goes by entropy it
// found none of 18 passwords such as `password: Lantern1984!`.
package secret

import (
	"slices"
	"strings"

	"hypervigilant/internal/glob"
)

// Placeholder stands where a secret was.
const Placeholder = "[masked secret]"

// A shorter credential would match ordinary words, and so give itself away.
const minCredential = 6

// A Span is where a secret lies in a text. It never holds a line's end.
type Span struct {
	Start, End int
	ByKey      bool // only its key marks it: no part of it has the shape of a token
}

// Filter applies the secret rules of one project. It is safe for concurrent use.
type Filter struct {
	allow      glob.Set
	credential string
}

// New exempts the files in allow from the rules. The credential in use is masked even in those.
func New(allow glob.Set, credential string) *Filter {
	if credential = strings.TrimSpace(credential); len(credential) < minCredential {
		credential = ""
	}
	return &Filter{allow: allow, credential: credential}
}

// IsSecretFile reports whether the file at a slash-separated path is withheld whole.
// The path of a folder ends in a slash.
func (f *Filter) IsSecretFile(path string) bool {
	return hasSecretName(path) && !f.allow.Match(path)
}

// Mask replaces the secrets in text, which comes from the file at path or, with "", from no file.
// Every line keeps its number.
func (f *Filter) Mask(path, text string) string { return Cover(text, f.Find(path, text)) }

// MaskShapes is Mask for a person who must judge a write: it leaves the values that only a key marks.
func (f *Filter) MaskShapes(path, text string) string {
	return Cover(text, slices.DeleteFunc(f.Find(path, text), func(s Span) bool { return s.ByKey }))
}

// Find returns what Mask replaces, in order.
func (f *Filter) Find(path, text string) []Span {
	if path != "" && f.allow.Match(path) {
		return f.findCredential(text)
	}
	found := f.find(new(keyBlock), &valueScanner{syntax: syntaxOf(path)}, text)
	if path == "" {
		return found
	}
	return merged(slices.Concat(found, findInManifests(text), findInColumns(path, text)))
}

// find carries on from the state that earlier lines have left in keys and values.
func (f *Filter) find(keys *keyBlock, values *valueScanner, text string) []Span {
	return merged(slices.Concat(keys.find(text), f.findCredential(text), findTokens(text), values.find(text)))
}

func (f *Filter) findCredential(text string) (found []Span) {
	for from := 0; f.credential != ""; {
		at := strings.Index(text[from:], f.credential)
		if at < 0 {
			break
		}
		from += at + len(f.credential)
		found = append(found, Span{Start: from - len(f.credential), End: from})
	}
	return found
}

// merged sorts spans, and joins those that touch.
func merged(spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return a.Start - b.Start })
	joined := spans[:0]
	for _, s := range spans {
		if last := len(joined) - 1; last >= 0 && s.Start <= joined[last].End {
			joined[last].End, joined[last].ByKey = max(joined[last].End, s.End), joined[last].ByKey && s.ByKey
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

// Cover puts a placeholder in the place of each span that Find has returned.
func Cover(text string, spans []Span) string {
	if len(spans) == 0 {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	done := 0
	for _, s := range spans {
		out.WriteString(text[done:s.Start])
		out.WriteString(Placeholder)
		done = s.End
	}
	out.WriteString(text[done:])
	return out.String()
}

// HoldsCredential reports whether the credential in use stands in text.
func (f *Filter) HoldsCredential(text string) bool { return len(f.findCredential(text)) > 0 }

// HoldsMask reports whether writing text would put a placeholder where a secret was.
func HoldsMask(text string) bool { return strings.Contains(text, Placeholder) }
