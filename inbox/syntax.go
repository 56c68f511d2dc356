package inbox

import (
	"path"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"hypervigilant/internal/display"
)

// maxLineBytes is how much of a line is shown.
const maxLineBytes = 8 << 10

// A syntax tints one line at a time, by a pattern whose groups are named for classes of the style sheet.
// A highlighting library would build its table of languages at the start of every command.
type syntax = regexp.Regexp

const codePattern = `|(?P<string>"(?:[^"\\]|\\.)*"|\B'(?:[^'\\]|\\.)*'|` + "`[^`]*`)" + `|(?P<number>\b(?:\d[\w.]*|true|false|nil|null|None|True|False)\b)` +
	`|(?P<keyword>\b(?:as|async|await|break|case|catch|class|const|continue|def|default|defer|do|elif|else|enum|except|export|fn|for|from|func|` +
	`function|if|impl|import|in|interface|let|match|new|package|private|pub|public|raise|range|return|static|struct|switch|throw|try|type|var|while|with)\b)`

func lazily(pattern string) func() *syntax {
	return sync.OnceValue(func() *syntax { return regexp.MustCompile(pattern) })
}

var (
	slashSyntax = lazily(`(?P<comment>//.*|/\*.*?(?:\*/|$))` + codePattern)
	hashSyntax  = lazily(`(?P<comment>(?:^|\s)#.*)` + codePattern)
	proseSyntax = lazily("(?P<keyword>^#{1,6} .*)|(?P<string>`[^`]+`)")
)

// syntaxOf is nil for a kind of file that is shown plain.
func syntaxOf(file string) *syntax {
	switch strings.ToLower(path.Ext(file)) {
	case ".go", ".js", ".jsx", ".mjs", ".ts", ".tsx", ".c", ".h", ".cc", ".cpp", ".cs", ".java", ".kt", ".rs", ".swift", ".php", ".json":
		return slashSyntax()
	case ".py", ".rb", ".sh", ".toml", ".yaml", ".yml":
		return hashSyntax()
	case ".md", ".mdx", ".markdown":
		return proseSyntax()
	}
	return nil
}

// span is a piece of a line that looks the same throughout.
type span struct {
	Text string
	look
}

type look struct {
	Class   string
	Changed bool
}

// spans cuts a line where its look changes, and spells out characters that would hide or reorder text.
func spans(line string, tints *syntax, changed []stretch) (all []span) {
	line = display.Clip(line, maxLineBytes)
	looks := make([]look, len(line))
	if tints != nil {
		for _, match := range tints.FindAllStringSubmatchIndex(line, -1) {
			for group, class := range tints.SubexpNames() {
				for i := match[2*group]; i < match[2*group+1]; i++ {
					looks[i].Class = class
				}
			}
		}
	}
	for _, s := range changed {
		for i := s.from; i < min(s.to, len(line)); i++ {
			looks[i].Changed = true
		}
	}
	for from, i := 0, 1; i <= len(line); i++ {
		if i == len(line) || looks[i] != looks[from] && utf8.RuneStart(line[i]) {
			all, from = append(all, span{display.EscapeText(line[from:i]), looks[from]}), i
		}
	}
	return all
}
