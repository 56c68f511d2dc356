package config

import (
	"maps"
	"reflect"
	"slices"
	"strings"
)

// personalKeys lists the top-level keys that personal settings can replace.
func personalKeys() (keys []string) {
	for _, field := range keyed(reflect.TypeFor[Config]()) {
		if field.Tag.Get("personal") != "" {
			keys = append(keys, field.Tag.Get("key"))
		}
	}
	return keys
}

// CanBePersonal reports whether personal settings can hold a key such as "connection.url".
func CanBePersonal(key string) bool {
	top, _, _ := strings.Cut(key, ".")
	return slices.Contains(personalKeys(), top)
}

// with lays personal settings over f, and lists their keys. A table is replaced whole:
// half of one connection and half of another could send a token to the wrong server.
func (f *File) with(personal *File) (merged *File, keys []string, err error) {
	if personal == nil || len(personal.values) == 0 {
		return f, nil, nil
	}
	merged = &File{source: source{f.file + " with " + personal.file, f.legacy}, values: map[string]any{}}
	maps.Copy(merged.values, f.values)
	keys = slices.Sorted(maps.Keys(personal.values))
	for _, key := range keys {
		if !slices.Contains(personalKeys(), key) {
			return nil, nil, personal.fail(suggest(key, personalKeys()), "%q is not a personal setting", key)
		}
		merged.values[f.spell(key)] = f.spellKeys(personal.values[key])
	}
	return merged, keys, nil
}

// spellKeys writes the keys of a table as this file does.
func (s source) spellKeys(value any) any {
	table, ok := value.(map[string]any)
	if !ok {
		return value
	}
	spelled := map[string]any{}
	for key, inner := range table {
		spelled[s.spell(key)] = inner
	}
	return spelled
}
