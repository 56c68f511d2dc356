package diff

import "unicode"

// Words cuts all of a text into words, runs of spaces, and single other characters.
func Words(text string) (all []string) {
	start, last := 0, single
	for at, r := range text {
		kind := kindOf(r)
		if at > 0 && (kind != last || kind == single) {
			all, start = append(all, text[start:at]), at
		}
		last = kind
	}
	if text != "" {
		all = append(all, text[start:])
	}
	return all
}

// runeKind says with which neighbours a character forms one of the Words.
type runeKind int

const (
	single runeKind = iota
	space
	wordPart
)

func kindOf(r rune) runeKind {
	switch {
	case r == ' ' || r == '\t':
		return space
	case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana): // Chinese and Japanese put no space between words
		return single
	case r == '_' || unicode.In(r, unicode.L, unicode.N, unicode.M):
		return wordPart
	}
	return single
}
