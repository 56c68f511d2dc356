package secret

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Stream masks text that arrives in pieces, which may split a secret. It passes text on word by
// word, and by the line where a secret may span words. It is not safe for concurrent use.
type Stream struct {
	filter  *Filter
	emit    func(string)
	keys    keyBlock
	pending strings.Builder
	held    bool // until the end of the line
}

// Stream gives emit, in pieces, what Mask makes of all that is written.
func (f *Filter) Stream(emit func(string)) *Stream { return &Stream{filter: f, emit: emit} }

// Write takes the next piece.
func (s *Stream) Write(piece string) {
	if end := strings.LastIndexByte(piece, '\n') + 1; end > 0 {
		s.pending.WriteString(piece[:end])
		s.Flush()
		piece = piece[end:]
	}
	if end := lastWordEnd(piece); end > 0 && !s.held {
		s.pending.WriteString(piece[:end])
		piece = piece[end:]
		if s.held = s.keys.open || s.maySpanWords(s.pending.String()); !s.held {
			s.Flush()
		}
	}
	s.pending.WriteString(piece)
}

// Flush passes on what is held back. Call it when the text is complete.
func (s *Stream) Flush() {
	if s.pending.Len() > 0 {
		s.emit(s.filter.mask(&s.keys, s.pending.String()))
	}
	s.pending.Reset()
	s.held = false
}

// endsToken includes the scripts that are written without spaces.
func endsToken(r rune) bool { return unicode.IsSpace(r) || r >= utf8.RuneSelf && r != utf8.RuneError }

func lastWordEnd(piece string) int {
	at := strings.LastIndexFunc(piece, endsToken)
	if at < 0 {
		return 0
	}
	_, size := utf8.DecodeRuneInString(piece[at:])
	return at + size
}

func (s *Stream) maySpanWords(text string) bool {
	credential := s.filter.credential
	if at := strings.IndexFunc(credential, endsToken); at >= 0 && strings.Contains(text, credential[:at]) {
		return true
	}
	for _, group := range index().groups {
		for _, shape := range group {
			if shape.place == label && strings.Contains(text, shape.prefix) {
				return true
			}
		}
	}
	return strings.Contains(text, "BEGIN ") || strings.Contains(text, puttyKey)
}
