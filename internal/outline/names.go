package outline

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// maxHead is the longest line that is read as a definition.
const maxHead = 300

var definitions = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		// By a keyword, as in `pub fn name` and `func (r *T) name`.
		regexp.MustCompile(`^\s*(?:[\w()]+\s+)*?(?:func|def|defp|fn|fun|function|sub|class|type|struct|enum|interface|trait|const|var|let|val)` +
			`\s+(?:\([^)]*\)\s*|self\.)?(\w+)`),
		// By assigning a function, as in JavaScript.
		regexp.MustCompile(`^\s*(?:[\w$]+\.)*(\w+)\s*[=:]\s*(?:async\s+)?(?:function\b|\([^()]*\)\s*=>)`),
		// By a type and a list of parameters, as in C and Java, or as a method in JavaScript.
		regexp.MustCompile(`^\s*(?:[\w:<>,\[\]*&?]+\s+)+[*&]*(?:\w+::)*(\w+)\s*\([^;]*$`),
		regexp.MustCompile(`^\s*(\w+)\s*\([^()]*\)\s*(?::[^=;]+)?\{\s*$`),
		// A constant, as in Python.
		regexp.MustCompile(`^([A-Z][A-Z0-9_]+)\s*(?::[^=]+)?=[^=]`),
	}
})

// statements begin lines that look like a definition and are none.
var statements = []string{"if", "else", "elif", "for", "while", "switch", "case", "match", "catch", "return", "await", "yield", "throw",
	"raise", "new", "go", "defer", "with", "assert", "import", "from", "use", "not", "and", "or"}

// Defines returns the name that a line of code defines, or "".
func Defines(line string) string {
	if word, _ := firstWord(line); len(line) > maxHead || isRemark(line) || slices.Contains(statements, word) {
		return ""
	}
	for _, form := range definitions() {
		if match := form.FindStringSubmatch(line); match != nil {
			return match[1]
		}
	}
	return ""
}

// Mentions reports whether a line of code, and not a comment, holds name as a whole word.
func Mentions(line, name string) bool {
	for from := 0; ; {
		at := strings.Index(line[from:], name)
		if at < 0 {
			return false
		}
		before, _ := utf8.DecodeLastRuneInString(line[:from+at])
		from += at + len(name)
		if after, _ := utf8.DecodeRuneInString(line[from:]); !isWordPart(before) && !isWordPart(after) {
			return !isRemark(line) || strings.HasPrefix(strings.TrimSpace(line), "@")
		}
	}
}

// kindred are the extensions of files that use each other's names.
var kindred = [][]string{
	{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".vue", ".svelte"},
	{".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".hh", ".m", ".mm"},
	{".java", ".kt", ".scala"},
	{".py", ".pyi"},
}

// sameLanguage reports whether two files can use each other's names, as far as their extensions tell.
func sameLanguage(a, b string) bool {
	a, b = path.Ext(a), path.Ext(b)
	return a == b && a != "" || slices.ContainsFunc(kindred, func(all []string) bool { return slices.Contains(all, a) && slices.Contains(all, b) })
}

// MayReach reports whether the file user can refer to a name that the file owner defines.
func MayReach(user, owner, name string) bool {
	isPrivate := path.Ext(owner) == ".go" && !unicode.IsUpper(rune(name[0]))
	return sameLanguage(user, owner) && (!isPrivate || path.Dir(user) == path.Dir(owner))
}
