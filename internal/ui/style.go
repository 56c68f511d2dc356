package ui

import (
	"fmt"
	"io"
	"strings"

	"hypervigilant/internal/diff"
	"hypervigilant/internal/display"

	"github.com/fatih/color"
)

// Text is an argument that keeps its lines and tabs when it is printed.
type Text string

// Styled is an argument that is coloured where the stream takes colour.
type Styled struct {
	value any
	style color.Attribute
}

// Bold marks a heading or a name.
func Bold(v any) Styled { return Styled{v, color.Bold} }

// Dim marks a detail.
func Dim(v any) Styled { return Styled{v, color.Faint} }

// Red marks a failure or a removal.
func Red(v any) Styled { return Styled{v, color.FgRed} }

// Green marks a success or an addition.
func Green(v any) Styled { return Styled{v, color.FgGreen} }

// Yellow marks a warning.
func Yellow(v any) Styled { return Styled{v, color.FgYellow} }

// Cyan marks a place.
func Cyan(v any) Styled { return Styled{v, color.FgCyan} }

// Severity labels a finding.
func Severity(name string) Styled {
	switch name {
	case "error":
		return Red(name + ":")
	case "warning":
		return Yellow(name + ":")
	}
	return Cyan(name + ":")
}

// indent sets off the later lines of a message, so that none can pose as a message of its own.
func indent(text string) Text {
	return Text(strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n    "))
}

func (s *stream) sprintf(format string, args ...any) string {
	safe := make([]any, len(args))
	for i, arg := range args {
		if _, width := arg.(int); width { // %*s takes only a real int
			safe[i] = arg
		} else {
			safe[i] = argument{arg, s.color}
		}
	}
	return fmt.Sprintf(format, safe...)
}

// argument escapes a value of any type after it has been formatted.
type argument struct {
	value any
	color bool
}

func (a argument) Format(f fmt.State, verb rune) {
	_, _ = io.WriteString(f, a.render(fmt.FormatString(f, verb)))
}

func (a argument) render(format string) string {
	switch v := a.value.(type) {
	case Styled:
		text := argument{v.value, a.color}.render(format)
		if !a.color {
			return text
		}
		paint := color.New(v.style)
		paint.EnableColor()
		return paint.Sprint(text)
	case Text:
		return display.EscapeText(fmt.Sprintf(format, v))
	}
	return display.Escape(fmt.Sprintf(format, a.value))
}

func (s *stream) patch(patch string) string {
	var text strings.Builder
	inHunk := false
	for line := range strings.Lines(patch) {
		body := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		var shown any = Text(body)
		switch {
		case strings.HasPrefix(line, "@@"):
			shown, inHunk = Cyan(shown), true
		case strings.HasPrefix(line, "diff "), !inHunk && (strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ")):
			shown, inHunk = Bold(shown), false
		case line[0] == '+':
			shown = Green(shown)
		case line[0] == '-':
			shown = Red(shown)
		}
		if line[0] == '#' {
			text.WriteString(s.marked(body))
		} else {
			text.WriteString(s.sprintf("%s", shown))
		}
		if strings.HasSuffix(line, "\r\n") {
			text.WriteByte('\r')
		}
		text.WriteByte('\n')
	}
	return text.String()
}

// marked colours the changed words in a note on a long line.
func (s *stream) marked(note string) (text string) {
	done := 0
	for _, at := range diff.Marked().FindAllStringIndex(note, -1) {
		paint := Green
		if note[at[0]] == '[' {
			paint = Red
		}
		text += s.sprintf("%s%s", Text(note[done:at[0]]), paint(Text(note[at[0]:at[1]])))
		done = at[1]
	}
	return text + s.sprintf("%s", Text(note[done:]))
}
