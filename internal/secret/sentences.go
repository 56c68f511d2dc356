package secret

import "strings"

// This file knows how a sentence gives a password.

// readRemark reads past the brackets in "Password (admin): x".
func (s *valueScanner) readRemark(k key, rest string) {
	if end := strings.Index(ahead(rest), "):"); end > 0 && s.syntax == prose {
		s.readAssignment(k, rest[end+1:])
	}
}

// readSentence reads "password x", "password is x", "password - x" and "password for the router: x".
func (s *valueScanner) readSentence(k key, rest string) {
	const maxWords = 6
	if k.rank < weak {
		return
	}
	if rest[0] == '(' {
		s.readRemark(k, rest)
		return
	}
	name := strings.ToLower(k.name)
	isPIN := name == "pin"
	if name == "pass" || isPIN && !isCapitals(k.name) || k.rank == weak && name != "token" {
		return // these are verbs and nouns of other meanings too
	}
	if k.rank == password && s.readWord(k.atMost(weak), rest) {
		return
	}
	mayGoOn := hasAnyPrefix(rest, "for ", "of ", "to ", "on ", "at ", "in ")
	for i := 0; i < maxWords && rest != ""; i++ {
		n := prefixLength(rest, "is now ", "is still ", "is set to ", "changed to ", "is: ", "is ", "was ", "ist ", "- ", "– ", "— ", "-> ", "→ ")
		if n > 0 {
			s.readSaid(k, skipBlanks(rest[n:]))
			return
		}
		word, _, _ := strings.Cut(ahead(rest), " ")
		if rest = skipBlanks(rest[len(word):]); !mayGoOn || hasAnySuffix(word, ".", ",", ";") {
			return
		}
		if hasAnySuffix(word, ":", ":**") || word == "to" {
			if s.readSaid(k.atMost(weak), rest) || word != "to" {
				return
			}
		}
	}
}

// readSaid reads the value in a sentence. A plain word counts only if it ends the sentence and is no description.
func (s *valueScanner) readSaid(k key, rest string) bool {
	if quoteLength(rest) > 0 {
		return s.readQuoted(k, rest)
	}
	rest = strings.TrimLeft(rest, "*")
	n := wordEnd(ahead(rest))
	endsSentence := n == len(rest) || strings.IndexByte(".,;*)", rest[n]) >= 0
	isPlainPassword := k.rank == password && endsSentence && !describes(rest[:n]) && s.syntax != source
	if !isPlainPassword && (k.rank < strong || !isNumber(rest[:n])) {
		k = k.atMost(weak)
	}
	return s.readWord(k, rest)
}
