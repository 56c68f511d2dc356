package secret

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Stream masks text that arrives in pieces, which may split a secret. It passes text on word by
// word, until a line holds a secret or something that may introduce one; the rest of that line
// waits for its end. It is not safe for concurrent use.
type Stream struct {
	filter *Filter
	emit   func(string)
	keys   keyBlock
	values valueScanner
	line   strings.Builder
	sent   int  // how much of line has been passed on
	held   bool // until the end of the line
}

// Stream gives emit, in pieces, what Mask makes of all that is written.
func (f *Filter) Stream(emit func(string)) *Stream { return &Stream{filter: f, emit: emit} }

// Write takes the next piece.
func (s *Stream) Write(piece string) {
	if end := strings.LastIndexByte(piece, '\n') + 1; end > 0 {
		s.line.WriteString(piece[:end])
		s.Flush()
		piece = piece[end:]
	}
	s.line.WriteString(piece)
	if end := lastWordEnd(piece); end > 0 && !s.held {
		line := s.line.String()[:s.line.Len()-len(piece)+end]
		if s.held = s.keys.open || s.values.follow != nil || s.mayStartSecret(line); !s.held {
			s.emit(line[s.sent:])
			s.sent = len(line)
		}
	}
}

// Flush passes on what is held back. Call it when the text is complete.
func (s *Stream) Flush() {
	line := s.line.String()
	spans := s.filter.find(&s.keys, &s.values, line)
	for i := range spans {
		spans[i].Start, spans[i].End = max(0, spans[i].Start-s.sent), max(0, spans[i].End-s.sent)
	}
	if len(line) > s.sent {
		s.emit(Cover(line[s.sent:], spans))
	}
	s.line.Reset()
	s.sent, s.held = 0, false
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

// mayStartSecret looks at the words of line that have not been sent.
func (s *Stream) mayStartSecret(line string) bool {
	words, credential := line[s.sent:], s.filter.credential
	if at := strings.IndexFunc(credential, endsToken); at >= 0 {
		credential = credential[:at]
	}
	if s.filter.credential != "" && strings.Contains(words, credential) || len(findTokens(words)) > 0 {
		return true
	}
	for at := nextStem(line, max(0, s.sent-maxStem)); at < len(line); at = nextStem(line, at+1) {
		if k, _ := keyAround(line, at); k.rank != ordinary || isCommand(line[at:]) {
			return true
		}
	}
	for _, group := range index().groups {
		for _, shape := range group {
			if shape.place == label && strings.Contains(words, shape.prefix) {
				return true
			}
		}
	}
	return containsAnyOf(words, "BEGIN ", puttyKey)
}
