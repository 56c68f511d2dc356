package config

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Pins maps pinned keys, such as "connection.url", to their values as JSON. It leaves out a key
// that has its default, so stored pins still hold when a release adds a key or changes a default.
type Pins map[string]string

// pin is one pinned key of a configuration.
type pin struct {
	value     string
	isCommand bool
}

var defaultPins = sync.OnceValue(func() map[string]pin { return pinned(Default()) })

// Pins returns the values of the keys that can send data elsewhere, grant writes or run a command.
func (c *Config) Pins() Pins {
	pins, defaults := Pins{}, defaultPins()
	for key, p := range pinned(c) {
		if p != defaults[key] {
			pins[key] = p.value
		}
	}
	return pins
}

// Value is a key's value, or else its default.
func (p Pins) Value(key string) string { return cmp.Or(p[key], defaultPins()[key].value) }

// Differing lists the keys that have another value in other, in order.
func (p Pins) Differing(other Pins) []string {
	keys := slices.Sorted(maps.Keys(defaultPins()))
	return slices.DeleteFunc(keys, func(key string) bool { return p[key] == other[key] })
}

// IsCommand reports a key whose value the system's shell would run.
func IsCommand(key string) bool { return defaultPins()[key].isCommand }

// pinned finds the pinned keys of the struct that table points to.
func pinned(table any) map[string]pin {
	pins := map[string]pin{}
	collectPins(pins, "", "", reflect.ValueOf(table).Elem())
	return pins
}

func collectPins(pins map[string]pin, prefix, inherited string, table reflect.Value) {
	for _, field := range keyed(table.Type()) {
		key, value := prefix+field.Tag.Get("key"), table.FieldByIndex(field.Index)
		kind := cmp.Or(field.Tag.Get("pin"), inherited)
		if value.Kind() == reflect.Struct && len(keyed(value.Type())) > 0 {
			collectPins(pins, key+".", kind, value)
		} else if kind != "" {
			pins[key] = pin{Show(value.Interface()), kind == "command"}
		}
	}
}

// Show writes a key's value on one line, as JSON.
func Show(value any) string {
	if v := reflect.ValueOf(value); v.Kind() == reflect.Slice && v.IsNil() {
		return "[]"
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // a person must be able to read `a && b`
	_ = encoder.Encode(value)    // every kind of value that decode makes can be encoded
	return strings.TrimSpace(text.String())
}
