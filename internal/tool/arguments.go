package tool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// maxInteger is far past any line or offset, and still exact as a float.
const maxInteger = math.MaxInt32

// Parse reads a call's arguments into a struct whose JSON names are those of the schema.
//
// Models are sloppy, so a name or a value is taken whenever its meaning is plain: filePath for
// file_path, "2" for 2, "ERROR" for "error". Null counts as left out. An unknown argument is an
// error, since ignoring it would answer another question than the one asked. Even then, every
// argument that could be read is filled in, for a tool that would rather do without the rest.
func (s Spec) Parse(input json.RawMessage, into any) error {
	var given map[string]json.RawMessage
	if text := ""; json.Unmarshal(input, &text) == nil && text != "" {
		input = json.RawMessage(text) // an object that was encoded twice
	}
	if json.Unmarshal(input, &given) != nil {
		return fmt.Errorf("the arguments of %s must be one JSON object", s.Name)
	}
	var first error
	taken := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		first = cmp.Or(first, s.take(taken, name, given[name]))
	}
	for _, name := range s.Parameters.Required {
		if taken[name] == nil {
			first = cmp.Or(first, fmt.Errorf("%s needs the argument %s", s.Name, name))
		}
	}
	tidy, err := json.Marshal(taken)
	return cmp.Or(err, json.Unmarshal(tidy, into), first)
}

func (s Spec) take(taken map[string]any, given string, raw json.RawMessage) error {
	if string(raw) == "null" {
		return nil
	}
	known := slices.Sorted(maps.Keys(s.Parameters.Properties))
	name := meant(given, known)
	if name == "" {
		return fmt.Errorf("%s takes %s, and no %q", s.Name, strings.Join(known, ", "), given)
	}
	schema := s.Parameters.Properties[name]
	value, ok := schema.convert(raw)
	switch {
	case !ok:
		return fmt.Errorf("%s must be of type %s", name, schema.Type)
	case taken[name] != nil && taken[name] != value:
		return fmt.Errorf("%s is given twice, with different values", name)
	}
	taken[name] = value
	return nil
}

// pathNames are what tools and models call the same thing.
var pathNames = []string{"path", "filepath", "file"}

// meant finds the known name that a given one stands for, or "".
func meant(given string, known []string) string {
	given = fold(given)
	for _, name := range known {
		if folded := fold(name); folded == given || slices.Contains(pathNames, folded) && slices.Contains(pathNames, given) {
			return name
		}
	}
	return ""
}

// convert returns a string, an int or a bool. It returns nil for a number or a flag that was left empty.
func (s Schema) convert(raw json.RawMessage) (value any, ok bool) {
	var text string
	if raw[0] == '{' || raw[0] == '[' {
		return nil, false
	} else if json.Unmarshal(raw, &text) != nil {
		text = string(raw) // a number or a flag, as the model wrote it
	}
	word := strings.ToLower(strings.TrimSpace(text))
	switch {
	case s.Type == "string" && slices.Contains(s.Enum, word):
		return word, true
	case s.Type == "string":
		return text, true
	case word == "":
		return nil, true
	case s.Type == "boolean":
		flag, err := strconv.ParseBool(word)
		return flag, err == nil
	}
	number, err := strconv.ParseFloat(word, 64)
	return int(number), err == nil && number == math.Trunc(number) && math.Abs(number) <= maxInteger
}

// SameName reports two names that differ at most in letter case, underscores and hyphens.
func SameName(a, b string) bool { return fold(a) == fold(b) }

func fold(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""))
}
