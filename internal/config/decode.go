package config

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"hypervigilant/internal/glob"
)

// maxNumber keeps sums of sizes, and milliseconds as a time.Duration, from overflowing.
const maxNumber = 1e12

// keyedFields holds the answers of keyed, which a run asks for hundreds of times.
var keyedFields sync.Map

// keyed lists the fields of a table that have a key. The list must not be changed.
func keyed(table reflect.Type) []reflect.StructField {
	known, _ := keyedFields.Load(table)
	fields, ok := known.([]reflect.StructField)
	if !ok {
		fields = slices.DeleteFunc(reflect.VisibleFields(table), func(f reflect.StructField) bool { return f.Tag.Get("key") == "" })
		keyedFields.Store(table, fields)
	}
	return fields
}

// decodeTable fills a struct from parsed TOML or JSON, so that both pass the same checks.
// prefix is the table's own key and a dot, or empty at the top.
func (s source) decodeTable(prefix string, values map[string]any, table reflect.Value) error {
	fields := keyed(table.Type())
	known := make([]string, len(fields))
	for i, field := range fields {
		known[i] = s.spell(field.Tag.Get("key"))
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(known, name) {
			return s.fail(s.suggestKey(name, known), "unknown key %q", prefix+name)
		}
	}
	for i, field := range fields {
		key := prefix + known[i]
		if value, ok := values[known[i]]; ok {
			if err := s.decode(key, value, table.FieldByIndex(field.Index), field.Tag); err != nil {
				return err
			}
		} else if field.Tag.Get("required") != "" {
			return s.fail("Add it; hypervigilant.example.toml shows every key.", "%s is missing", key)
		}
	}
	return nil
}

func (s source) decode(key string, value any, into reflect.Value, tag reflect.StructTag) error {
	if into.Type() == reflect.TypeFor[glob.Set]() {
		return s.decodeGlobs(key, value, into, tag)
	}
	switch into.Kind() {
	case reflect.Struct:
		values, ok := value.(map[string]any)
		if !ok {
			return s.wrongType(key, value, "a table", "Put its keys under a heading of their own, as hypervigilant.example.toml does.")
		}
		return s.decodeTable(key+".", values, into)
	case reflect.Slice:
		return s.decodeList(key, value, into, tag)
	case reflect.String:
		return s.decodeText(key, value, into, tag)
	case reflect.Bool:
		flag, ok := value.(bool)
		if !ok {
			return s.wrongType(key, value, "true or false", "Write true or false, without quotes.")
		}
		into.SetBool(flag)
		return nil
	default:
		return s.decodeNumber(key, value, into, tag)
	}
}

func (s source) decodeGlobs(key string, value any, into reflect.Value, tag reflect.StructTag) error {
	var globs []string
	if err := s.decodeList(key, value, reflect.ValueOf(&globs).Elem(), tag); err != nil {
		return err
	}
	set, err := glob.Compile(globs)
	if err != nil {
		return s.fail("Globs have *, **, ?, [a-z] and {a,b}.", "%s: %v", key, err)
	}
	into.Set(reflect.ValueOf(set))
	return nil
}

func (s source) decodeList(key string, value any, into reflect.Value, tag reflect.StructTag) error {
	items := reflect.ValueOf(value)
	switch {
	case items.Kind() != reflect.Slice && into.Type().Elem().Kind() == reflect.Struct:
		return s.wrongType(key, value, "a list of tables", "In TOML, start each with [["+key+"]].")
	case items.Kind() != reflect.Slice:
		return s.wrongType(key, value, "a list", `Put it in brackets: ["a", "b"].`)
	case items.Len() == 0 && tag.Get("blank") == "":
		return s.fail("List at least one.", "%s is empty", key)
	}
	into.Set(reflect.MakeSlice(into.Type(), items.Len(), items.Len()))
	for i := range items.Len() {
		if err := s.decode(fmt.Sprintf("%s[%d]", key, i+1), items.Index(i).Interface(), into.Index(i), tag); err != nil {
			return err
		}
	}
	return nil
}

func (s source) decodeText(key string, value any, into reflect.Value, tag reflect.StructTag) error {
	text, ok := value.(string)
	if !ok {
		return s.wrongType(key, value, "text", "Write one value, in double quotes.")
	}
	text = strings.TrimSpace(text)
	if enum := tag.Get("enum"); enum != "" {
		if allowed := strings.Split(enum, ","); !slices.Contains(allowed, text) {
			return s.fail(suggest(text, allowed), "%s cannot be %q", key, text)
		}
	}
	if text == "" && tag.Get("blank") == "" {
		return s.fail("Give it a value.", "%s is blank", key)
	}
	into.SetString(text)
	return nil
}

func (s source) decodeNumber(key string, value any, into reflect.Value, tag reflect.StructTag) error {
	number, ok := value.(float64)
	if whole, isWhole := value.(int64); isWhole {
		number, ok = float64(whole), true
	}
	if !ok || math.IsNaN(number) {
		return s.wrongType(key, value, "a number", "Write digits, without quotes or a unit.")
	}
	low, high := bounds(tag)
	switch {
	case low == high && number != low:
		return s.fail(fmt.Sprintf("Set it to %.0f, or upgrade Hypervigilant.", low), "%s %v is not supported", key, value)
	case number < low || number > high:
		return s.fail(fmt.Sprintf("Give a number from %.0f to %.0f.", low, high), "%s cannot be %v", key, value)
	case into.CanFloat():
		into.SetFloat(number)
	case number != math.Trunc(number):
		return s.fail("Give a whole number.", "%s cannot be %v", key, value)
	default:
		into.SetInt(int64(number))
	}
	return nil
}

func bounds(tag reflect.StructTag) (low, high float64) {
	low, _ = strconv.ParseFloat(tag.Get("min"), 64) // an absent tag is 0
	high, _ = strconv.ParseFloat(tag.Get("max"), 64)
	return low, cmp.Or(high, maxNumber)
}

func (s source) wrongType(key string, value any, want, cure string) error {
	found := "a date"
	switch value.(type) {
	case nil:
		found = "null"
	case string:
		found = "text"
	case bool:
		found = "true or false"
	case int64, float64:
		found = "a number"
	case map[string]any:
		found = "a table"
	case []any, []map[string]any:
		found = "a list"
	}
	return s.fail(cure, "%s must be %s, not %s", key, want, found)
}
