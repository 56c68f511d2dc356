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

// Value is "true" for an attribute that a file has set, "false" for one that it has unset,
// or the text after the "=". Otherwise it is "".
func (a *Attributes) Value(file, attribute string) string {
	return attributeOf(a.rulesIn(path.Dir(file)), spelling(file, false), attribute)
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
	text := strings.TrimPrefix(string(a.read(base+attributesName)), "\uFEFF")
	rules = slices.Concat(rules, parseAttributes(text, spelling(base, false), false))
	a.folders[folder] = rules
	return rules
}
