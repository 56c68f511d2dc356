package selection

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// attributeRule is one line of an attributes file.
type attributeRule struct {
	pattern
	macro      string // the name that the line defines, in place of a pattern
	attributes []string
	overrides  bool // it comes from info/attributes, which outranks the checkout's files
}

func parseAttributes(text, base string, ignoreCase bool) (parsed []attributeRule) {
	for line := range strings.SplitSeq(text, "\n") {
		line = strings.TrimSpace(line)
		fields := strings.Fields(line)
		if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
			unquoted, _ := strconv.Unquote(quoted)
			fields = append([]string{unquoted}, strings.Fields(line[len(quoted):])...)
		}
		if len(fields) < 2 || line[0] == '#' {
			continue
		}
		if macro, ok := strings.CutPrefix(fields[0], "[attr]"); ok {
			parsed = append(parsed, attributeRule{macro: macro, attributes: fields[1:]})
		} else if p, ok := parsePattern(spelling(fields[0], ignoreCase), base); ok {
			parsed = append(parsed, attributeRule{pattern: p, attributes: fields[1:]})
		}
	}
	return parsed
}

func (l *layer) readAttributes(file, base string, overrides bool) error {
	text, err := readRules(file)
	parsed := parseAttributes(text, base, l.ignoreCase)
	l.attributes = slices.Concat(l.attributes, parsed)
	for i := range parsed {
		l.attributes[len(l.attributes)-1-i].overrides = overrides
	}
	return err
}

// encrypts reports whether git passes a file through an encrypting filter.
func (r *rules) encrypts(name string) bool {
	for i := range r.layers {
		l := &r.layers[i]
		if len(l.attributes) == 0 {
			continue
		}
		filter := l.filterOf(l.spell(name))
		if filter != "" && (namesEncryption(filter) || l.repo != nil && l.repo.encrypting[filter]) {
			return true
		}
	}
	return false
}

// filterOf lets the last line that speaks of a filter decide.
func (l *layer) filterOf(spelled string) (filter string) {
	name := spelled[strings.LastIndexByte(spelled, '/')+1:]
	overridden := false
	for i := range l.attributes {
		rule := &l.attributes[i]
		if rule.macro != "" || overridden && !rule.overrides || !rule.matches(spelled, name, false) {
			continue
		}
		if value, ok := l.filterIn(rule.attributes, maxMacroDepth); ok {
			filter, overridden = value, rule.overrides
		}
	}
	return filter
}

// maxMacroDepth ends the expansion of macros that name each other.
const maxMacroDepth = 3

// filterIn is ok if the attributes set or unset the filter, directly or through a macro.
func (l *layer) filterIn(attributes []string, depth int) (filter string, ok bool) {
	for _, attribute := range attributes {
		if value, isFilter := strings.CutPrefix(attribute, "filter="); isFilter {
			filter, ok = value, true
		} else if attribute == "-filter" || attribute == "!filter" {
			filter, ok = "", true
		}
		for i := 0; depth > 0 && i < len(l.attributes); i++ {
			if l.attributes[i].macro != attribute {
				continue
			}
			if value, sets := l.filterIn(l.attributes[i].attributes, depth-1); sets {
				filter, ok = value, true
			}
		}
	}
	return filter, ok
}

// namesEncryption judges a filter's name or its command. Git has no mark for encryption, so this goes by
// the tools in use: git-crypt, transcrypt, git-agecrypt, sops, strongbox, age, gpg, openssl, ansible-vault.
func namesEncryption(text string) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		switch word {
		case "age", "rage", "gpg", "pgp", "openssl", "enc", "vault", "strongbox", "redact", "ejson", "seal":
			return true
		}
		if strings.Contains(word, "crypt") || strings.Contains(word, "secret") || strings.Contains(word, "cipher") || strings.HasPrefix(word, "sops") {
			return true
		}
	}
	return false
}
