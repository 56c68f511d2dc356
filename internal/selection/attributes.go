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

// attributeOf returns what the last rule that speaks of an attribute gives a file:
// "true" if it is set, "false" if it is unset, or the text after its "=". Otherwise it is "".
func attributeOf(rules []attributeRule, spelled, attribute string) (value string) {
	name := spelled[strings.LastIndexByte(spelled, '/')+1:]
	for i := range rules {
		if rule := &rules[i]; rule.macro == "" && rule.matches(spelled, name, false) {
			value = valueAfter(value, attribute, rule.attributes, rules, maxMacroDepth)
		}
	}
	return value
}

// maxMacroDepth ends the expansion of macros that name each other.
const maxMacroDepth = 3

func valueAfter(value, attribute string, given []string, rules []attributeRule, depth int) string {
	for _, word := range given {
		switch name, assigned, assigns := strings.Cut(word, "="); {
		case assigns && name == attribute:
			value = assigned
		case word == attribute:
			value = "true"
		case word == "-"+attribute, word == "binary" && attribute == "diff":
			value = "false"
		case word == "!"+attribute:
			value = ""
		}
		for i := 0; depth > 0 && i < len(rules); i++ {
			if rules[i].macro == word {
				value = valueAfter(value, attribute, rules[i].attributes, rules, depth-1)
			}
		}
	}
	return value
}

// readAttributes adds the rules of a file. They outrank those read earlier, apart from the overriding ones.
func (l *layer) readAttributes(file, base string) error {
	text, err := readRules(file)
	at := len(l.attributes) - l.overriding
	l.attributes = slices.Concat(l.attributes[:at], parseAttributes(text, base, l.ignoreCase), l.attributes[at:])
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

// filterOf names a file's filter, or is "".
func (l *layer) filterOf(spelled string) string {
	if filter := attributeOf(l.attributes, spelled, "filter"); filter != "true" && filter != "false" {
		return filter
	}
	return ""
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
