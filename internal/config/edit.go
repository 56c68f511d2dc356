package config

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// Setting gives a key, such as "connection.url", a value. A nil value takes the key out.
type Setting struct {
	Key   string
	Value any
}

// Text is what the file holds, as UTF-8.
func (f *File) Text() []byte { return f.text }

// Value is what the file gives for a key or a table, unchecked; nil if nothing.
func (f *File) Value(key string) any {
	var value any = f.values
	for name := range strings.SplitSeq(f.spell(key), ".") {
		table, _ := value.(map[string]any)
		value = table[name]
	}
	return value
}

// Table lists the keys that the file gives in one table.
func (f *File) Table(name string) (settings []Setting) {
	for _, table := range keyed(reflect.TypeFor[Config]()) {
		if table.Tag.Get("key") != name {
			continue
		}
		for _, field := range keyed(table.Type) {
			if key := name + "." + field.Tag.Get("key"); f.Value(key) != nil {
				settings = append(settings, Setting{key, f.Value(key)})
			}
		}
	}
	return settings
}

// Edited returns the file with the settings made. Every other key and every comment stays.
func (f *File) Edited(settings []Setting) (*File, error) {
	if f.legacy {
		return f.editedJSON(settings)
	}
	doc := splitStatements(withLF(f.text))
	for _, s := range settings {
		doc = doc.set(s)
	}
	text := doc.String()
	if bytes.Contains(f.text, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return Parse(f.root, f.file, []byte(text))
}

func (f *File) editedJSON(settings []Setting) (*File, error) {
	values := map[string]any{}
	maps.Copy(values, f.values)
	for _, s := range settings {
		into, key := values, f.spell(s.Key)
		if name, inner, nested := strings.Cut(key, "."); nested {
			old, _ := values[name].(map[string]any)
			into, key = map[string]any{}, inner
			maps.Copy(into, old)
			values[name] = into
		}
		if into[key] = s.Value; s.Value == nil {
			delete(into, key)
		}
	}
	text, err := json.MarshalIndent(values, "", "  ")
	if err != nil {
		return nil, err
	}
	return Parse(f.root, f.file, append(text, '\n'))
}

// statement is a heading, a key with its value, or a line without either.
type statement struct {
	text  string
	table string // the heading that it is, or stands under
	key   string // in full, as in "connection.url"; "" unless it sets one
}

// document is a TOML file. The TOML library forgets comments and places, so it is
// used here only to ask whether some lines are whole, and what they mean.
type document []statement

func splitStatements(text string) (doc document) {
	var table, pending string
	for line := range strings.Lines(text) {
		continues := pending != ""
		pending += strings.TrimSuffix(line, "\n") + "\n"
		if continues && !strings.ContainsAny(line, "]}") && !strings.Contains(line, `"""`) && !strings.Contains(line, "'''") {
			continue // nothing on this line can end a value
		}
		var values map[string]any
		meta, err := toml.Decode(pending, &values)
		if err != nil {
			continue
		}
		s := statement{text: pending, table: table}
		if keys := meta.Keys(); strings.HasPrefix(strings.TrimSpace(pending), "[") {
			table = keys[len(keys)-1].String()
			s.table = table
		} else if len(keys) > 0 {
			shortest := slices.MinFunc(keys, func(a, b toml.Key) int { return len(a) - len(b) })
			s.key = strings.TrimPrefix(table+"."+shortest.String(), ".")
		}
		doc, pending = append(doc, s), ""
	}
	return doc
}

func (doc document) String() string {
	var text strings.Builder
	for _, s := range doc {
		text.WriteString(s.text)
	}
	return text.String()
}

func (doc document) set(s Setting) document {
	table, _, nested := strings.Cut(s.Key, ".")
	if !nested {
		table = ""
	}
	doc = doc.unfold(table)
	if at := slices.IndexFunc(doc, func(old statement) bool { return old.key == s.Key }); at >= 0 {
		doc[at] = doc[at].replaced(s.Value)
		return doc
	}
	if s.Value == nil {
		return doc
	}
	// A new key follows the last one of its table, which may be written as "connection.url = ..." at the top.
	at, under := 0, ""
	for i, old := range doc {
		isHeading := old.key == "" && old.table != "" && (i == 0 || doc[i-1].table != old.table)
		if old.table == table && (old.key != "" || isHeading) || nested && strings.HasPrefix(old.key, table+".") {
			at, under = i+1, old.table
		}
	}
	if at == 0 && nested {
		doc = append(doc, statement{text: "\n[" + table + "]\n", table: table})
		at, under = len(doc), table
	}
	return slices.Insert(doc, at, statement{table: under, key: s.Key}.replaced(s.Value))
}

// unfold rewrites "table = { a = 1 }" as "table.a = 1", so that its keys can be set one by one.
func (doc document) unfold(table string) document {
	at := slices.IndexFunc(doc, func(s statement) bool { return table != "" && s.key == table })
	if at < 0 {
		return doc
	}
	inline, _ := meaning(doc[at].text)[table].(map[string]any)
	unfolded := document{{text: strings.Join(append(comments(doc[at].text), ""), "\n")}}
	for _, key := range slices.Sorted(maps.Keys(inline)) {
		unfolded = append(unfolded, statement{key: table + "." + key}.replaced(inline[key]))
	}
	return slices.Replace(doc, at, at+1, unfolded...)
}

// replaced gives the statement's key a new value, or turns it into a comment for nil.
func (s statement) replaced(value any) statement {
	if value == nil {
		return statement{text: "# " + strings.ReplaceAll(strings.TrimSuffix(s.text, "\n"), "\n", "\n# ") + "\n", table: s.table}
	}
	encoded, _ := toml.Marshal(map[string]any{"key": value}) // init sets only text, flags, numbers and lists of text
	line := strings.TrimPrefix(s.key, s.table+".") + strings.TrimPrefix(strings.TrimSpace(string(encoded)), "key")
	if kept := comments(s.text); len(kept) == 1 && strings.Count(s.text, "\n") == 1 {
		s.text = line + " " + kept[0] + "\n"
	} else {
		s.text = strings.Join(append(kept, line), "\n") + "\n"
	}
	return s
}

// comments finds those in one statement. A # starts one if the statement means the same without the rest of that line.
func comments(text string) (found []string) {
	want := meaning(text)
	for at := 0; at < len(text); at++ {
		if text[at] != '#' {
			continue
		}
		end := at + strings.IndexByte(text[at:], '\n')
		if reflect.DeepEqual(meaning(text[:at]+text[end:]), want) {
			found, at = append(found, text[at:end]), end
		}
	}
	return found
}

// meaning is nil for text that is not TOML.
func meaning(text string) (values map[string]any) {
	if toml.Unmarshal([]byte(text), &values) != nil {
		return nil
	}
	return values
}
