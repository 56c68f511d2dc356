package config

import (
	"bytes"
	"maps"
	"reflect"

	"hypervigilant/internal/glob"
)

// Globs reads include and exclude from another version of a configuration file. It passes over the
// other keys, since a mistake in one of those says nothing about which files were meant.
func Globs(name string, raw []byte) (include, exclude glob.Set, err error) {
	text, err := decodeText(name, bytes.NewReader(raw))
	if err != nil {
		return include, exclude, err
	}
	f, err := Parse("", name, text)
	if err != nil {
		return include, exclude, err
	}
	maps.DeleteFunc(f.values, func(key string, _ any) bool { return key != "include" && key != "exclude" })
	defaults := Default()
	globs := struct {
		Include glob.Set `key:"include"`
		Exclude glob.Set `key:"exclude" blank:"true"`
	}{defaults.Include, defaults.Exclude}
	err = f.decodeTable("", f.values, reflect.ValueOf(&globs).Elem())
	return globs.Include, globs.Exclude, err
}
