package selection

import (
	"path"
	"slices"
	"strings"
)

// Attributes reads the .gitattributes files of a tree that need not be the checkout, such as the base of a range.
type Attributes struct {
	read    func(path string) []byte
	folders map[string][]attributeRule // with those of the folders above
}

// NewAttributes takes a function that returns a file of the tree, or nil.
func NewAttributes(read func(path string) []byte) *Attributes {
	return &Attributes{read, map[string][]attributeRule{}}
}

// Value returns what the last line that speaks of an attribute gives a file:
// "true" if it is set, "false" if it is unset, or the text after its "=". Otherwise it is "".
func (a *Attributes) Value(file, attribute string) (value string) {
	rules, spelled := a.rulesIn(path.Dir(file)), spelling(file, false)
	for _, rule := range rules {
		if rule.macro == "" && rule.matches(spelled, path.Base(spelled), false) {
			value = valueAfter(value, attribute, rule.attributes, rules, maxMacroDepth)
		}
	}
	return value
}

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

func (a *Attributes) rulesIn(folder string) []attributeRule {
	rules, known := a.folders[folder]
	if known {
		return rules
	}
	base := ""
	if folder != "." {
		rules, base = a.rulesIn(path.Dir(folder)), folder+"/"
	}
	text := strings.TrimPrefix(string(a.read(base+".gitattributes")), "\uFEFF")
	rules = slices.Concat(rules, parseAttributes(text, spelling(base, false), false))
	a.folders[folder] = rules
	return rules
}
