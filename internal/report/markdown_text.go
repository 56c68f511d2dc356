package report

import (
	"regexp"
	"strings"
	"sync"

	"hypervigilant/internal/diff"
	"hypervigilant/internal/display"
)

// This file puts text from files or the model into Markdown, where it must show as text and do nothing.

var (
	// token is a span of code, or else a word.
	token = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("`[^`]+`|[^\\s`]+|`") })
	// active is what a forge turns into a mention, a reference or a link, even after a backslash. Only code is spared.
	active = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)@|://|www\.|mailto:|xmpp:|[#!]\d|gh-\d`) })
	// opening starts a heading, a list, a bot's command or a runner's.
	opening = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:(\d+)([.)])|([#=+/:-]))`) })

	markup = strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`,
		"<", `\<`, ">", `\>`, "&", `\&`, "|", `\|`, "~", `\~`, "$", `\$`)
)

// prose keeps the lines of text and its spans of code.
func prose(text string) string {
	var lines []string
	for line := range strings.Lines(plain(text)) {
		lines = append(lines, opening().ReplaceAllString(proseLine(strings.TrimSpace(line)), `$1\$2$3`))
	}
	return strings.Join(lines, "\n")
}

func proseLine(line string) string {
	var out strings.Builder
	done := 0
	for _, at := range token().FindAllStringIndex(line, -1) {
		gap, word := line[done:at[0]], line[at[0]:at[1]]
		if len(word) > 1 && word[0] == '`' {
			word = code(word[1 : len(word)-1])
		} else if active().MatchString(word) {
			word = code(word)
		} else {
			word = markup.Replace(word)
		}
		// Backticks that touch would join into another delimiter.
		if gap == "" && word[0] == '`' && strings.HasSuffix(out.String(), "`") {
			gap = " "
		}
		out.WriteString(gap + word)
		done = at[1]
	}
	return out.String()
}

// code shows text on one line, as it is.
func code(text string) string {
	text = display.Escape(Defuse(text))
	if !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	ticks := ticksFor(text, 1)
	return ticks + " " + text + " " + ticks
}

// addedLines is a block of code. The mark before each line keeps a runner from obeying it.
func addedLines(text string) string {
	fence := ticksFor(text, 3)
	return fence + "diff\n" + prefixed("+", plain(text)) + fence + "\n"
}

// ticksFor is a run of backticks that text does not hold.
func ticksFor(text string, atLeast int) string {
	ticks := strings.Repeat("`", atLeast)
	for strings.Contains(text, ticks) {
		ticks += ticks
	}
	return ticks
}

func plain(text string) string {
	return display.EscapeText(Defuse(diff.WithLF(text)))
}

func prefixed(mark, text string) string {
	return mark + strings.ReplaceAll(text, "\n", "\n"+mark) + "\n"
}
