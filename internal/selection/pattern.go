package selection

import (
	"strings"

	"hypervigilant/internal/glob"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

// pattern is a pattern of .gitignore or .gitattributes, translated for doublestar.
type pattern struct {
	glob           string
	base           string // the folder of its file: "" or with a final slash
	anchored       bool   // it is matched against the path below base, and not against the last name
	foldersOnly    bool
	prefix, suffix string // plain text at its ends, which rules out most names quickly
}

const wildcards = `*?[]\`

// classes are the named character classes of git's patterns, which doublestar lacks.
var classes = []string{
	"[:alnum:]", "a-zA-Z0-9", "[:alpha:]", "a-zA-Z", "[:blank:]", " \t", "[:cntrl:]", "\x01-\x1f\x7f",
	"[:digit:]", "0-9", "[:graph:]", `"-~!`, "[:lower:]", "a-z", "[:print:]", " -~",
	"[:punct:]", ":-@!-/\\[-`{-~", "[:space:]", " \t-\r", "[:upper:]", "A-Z", "[:xdigit:]", "0-9a-fA-F",
}

// parsePattern is not ok for what matches nothing in git either.
func parsePattern(text, base string) (p pattern, ok bool) {
	p.base = base
	text, p.foldersOnly = strings.CutSuffix(text, "/")
	p.anchored = strings.Contains(text, "/")
	text = strings.TrimPrefix(text, "/")
	p.prefix, p.suffix = text, text
	if first := strings.IndexAny(text, wildcards); first >= 0 {
		// The slash after ** is optional.
		p.prefix, p.suffix = text[:first], strings.TrimPrefix(text[strings.LastIndexAny(text, wildcards)+1:], "/")
	}
	p.glob = glob.WithinNames(translate(text))
	return p, text != "" && doublestar.ValidatePattern(p.glob)
}

func translate(text string) string {
	if strings.Contains(text, "[:") {
		text = strings.NewReplacer(classes...).Replace(text)
	}
	var out strings.Builder
	classStart := -1 // where the members of the open class begin
	for i := 0; i < len(text); i++ {
		switch rest := text[i:]; {
		case rest[0] == '\\' && len(rest) > 1:
			out.WriteString(rest[:2])
			i++
		case rest[0] == '{' || rest[0] == '}' || rest[0] == ']' && i == classStart: // git has no alternatives, and no empty class
			out.WriteString(`\` + rest[:1])
		case rest[0] == '[' && classStart >= 0:
			out.WriteString(`\[`)
		case rest[0] == '[':
			if classStart = i + 1; strings.HasPrefix(rest, "[!") || strings.HasPrefix(rest, "[^") {
				classStart++
			}
			out.WriteByte('[')
		case rest[0] == ']':
			classStart = -1
			out.WriteByte(']')
		case !strings.HasPrefix(rest, "***"):
			out.WriteByte(rest[0])
		}
	}
	if strings.HasSuffix(out.String(), "/**") { // for git this is what is inside, and not the folder itself
		out.WriteString("/*")
	}
	return out.String()
}

// matches takes a path below the pattern's base, and its last name.
func (p *pattern) matches(path, name string, isFolder bool) bool {
	if p.anchored {
		name = path[len(p.base):]
	}
	return (isFolder || !p.foldersOnly) && strings.HasSuffix(name, p.suffix) && strings.HasPrefix(name, p.prefix) &&
		doublestar.MatchUnvalidated(p.glob, name)
}

// spelling is the form in which patterns and paths are compared.
func spelling(text string, ignoreCase bool) string {
	if text = norm.NFC.String(text); ignoreCase {
		return strings.ToLower(text)
	}
	return text
}
