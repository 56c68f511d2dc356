package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// suggestKey says what an unknown key was probably meant to be. In TOML a key
// lands in whichever table is above it, so it may be right and out of place.
func (s source) suggestKey(name string, known []string) string {
	for _, field := range keyed(reflect.TypeFor[Config]()) {
		key, table := s.spell(field.Tag.Get("key")), field.Type
		if key == name {
			return "Move it to the top level, above the first table."
		}
		if table.Kind() == reflect.Slice {
			table = table.Elem()
		}
		if table.Kind() != reflect.Struct {
			continue
		}
		if slices.ContainsFunc(keyed(table), func(f reflect.StructField) bool { return s.spell(f.Tag.Get("key")) == name }) {
			return fmt.Sprintf("Move it into the table %s.", key)
		}
	}
	return suggest(name, known)
}

// suggest names the nearest right spelling, or all of them when none is near.
func suggest(wrong string, right []string) string {
	fold := strings.NewReplacer("_", "", "-", "", " ", "")
	typed := fold.Replace(strings.ToLower(wrong[:min(len(wrong), 100)]))
	best, least := "", max(2, len(typed)/3)+1
	for _, word := range right {
		folded := fold.Replace(strings.ToLower(word))
		d := distance(typed, folded)
		if len(typed) > 2 && strings.HasPrefix(folded, typed) {
			d = min(d, 2)
		}
		if d < least {
			best, least = word, d
		}
	}
	if best == "" {
		return "Use one of: " + strings.Join(right, ", ") + "."
	}
	return fmt.Sprintf("Did you mean %q?", best)
}

// distance counts the bytes to add, drop or replace to turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
