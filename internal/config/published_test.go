package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
)

const repository = "../.."

func published(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(repository, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

type schema struct {
	Type       string
	Properties map[string]schema
	Items      *schema
	Required   []string
	Enum       []string
	Minimum    float64
	Default    any
}

func TestExampleHoldsTheDefaults(t *testing.T) {
	example := published(t, "hypervigilant.example.toml")
	_, err := load(t, FileName, example)
	wantSetup(t, err, PlaceholderAgent)

	example = strings.Replace(example, PlaceholderAgent, "a", 1)
	example = regexp.MustCompile(`(?m)^#(\[batching|strategy|\w+_ms)`).ReplaceAllString(example, "$1")
	got := mustLoad(t, FileName, example)
	got.Project, got.AgentID, got.Batching.Explicit = "", "", false
	if a, b := fmt.Sprint(got), fmt.Sprint(Default()); a != b {
		t.Errorf("example  %s\ndefaults %s", a, b)
	}
}

func TestStructSchemaExampleAndManualAgree(t *testing.T) {
	var root schema
	if err := json.Unmarshal([]byte(published(t, "hypervigilant.schema.json")), &root); err != nil {
		t.Fatal(err)
	}
	var example map[string]any
	if _, err := toml.Decode(regexp.MustCompile(`(?m)^#([\w\[])`).ReplaceAllString(published(t, "hypervigilant.example.toml"), "$1"), &example); err != nil {
		t.Fatal(err)
	}
	defaults := Default()
	defaults.PromptRules = []Rule{{Events: mustLoad(t, FileName, required+rule).PromptRules[0].Events}}
	agree(t, reflect.ValueOf(*defaults), root, example)

	for key, list := range root.Properties["tools"].Properties {
		if key != "open" && !slices.Equal(list.Items.Enum, optionalTools) {
			t.Errorf("tools.%s: the schema allows %v", key, list.Items.Enum)
		}
	}
}

func agree(t *testing.T, table reflect.Value, s schema, example map[string]any) {
	t.Helper()
	manual := published(t, "docs/configuration.md")
	var keys []string
	for _, field := range keyed(table.Type()) {
		key, value := field.Tag.Get("key"), table.FieldByIndex(field.Index)
		keys = append(keys, key)
		if slices.Contains(s.Required, key) != (field.Tag.Get("required") != "") {
			t.Errorf("%s: the schema differs on whether it is required", key)
		}
		switch inner := example[key].(type) {
		case map[string]any:
			agree(t, value, s.Properties[key], inner)
		case []map[string]any:
			agree(t, value.Index(0), *s.Properties[key].Items, inner[0])
		default:
			agreeOnValue(t, field.Tag, value, s.Properties[key])
			if !strings.Contains(manual, "| `"+key+"` |") {
				t.Errorf("%s is not in the manual", key)
			}
		}
	}
	slices.Sort(keys)
	inSchema, inExample := slices.Sorted(maps.Keys(s.Properties)), slices.Sorted(maps.Keys(example))
	if !slices.Equal(keys, inSchema) || !slices.Equal(keys, inExample) {
		t.Errorf("struct  %v\nschema  %v\nexample %v", keys, inSchema, inExample)
	}
}

func agreeOnValue(t *testing.T, tag reflect.StructTag, value reflect.Value, s schema) {
	t.Helper()
	key := tag.Get("key")
	kinds := map[reflect.Kind]string{
		reflect.String: "string", reflect.Bool: "boolean", reflect.Int: "integer", reflect.Int64: "integer",
		reflect.Float64: "number", reflect.Slice: "array", reflect.Struct: "array",
	}
	if low, _ := bounds(tag); s.Type != kinds[value.Kind()] || s.Minimum != low {
		t.Errorf("%s: the schema has type %q, minimum %v", key, s.Type, s.Minimum)
	}
	enum := s.Enum
	if s.Items != nil && !slices.Equal(s.Items.Enum, optionalTools) {
		enum = s.Items.Enum
	}
	if strings.Join(enum, ",") != tag.Get("enum") {
		t.Errorf("%s: the schema allows %v", key, enum)
	}
	if tag.Get("required") != "" || s.Default == nil && value.Kind() == reflect.String && value.IsZero() {
		return
	}
	got, _ := json.Marshal(s.Default)
	want, _ := json.Marshal(value.Interface())
	if string(got) != strings.Replace(string(want), "null", "[]", 1) {
		t.Errorf("%s: the default is %s, and %s in the schema", key, want, got)
	}
}

func TestEveryConfigurationInTheDocsLoads(t *testing.T) {
	pages, _ := filepath.Glob(filepath.Join(repository, "docs", "*.md"))
	top, _ := filepath.Glob(filepath.Join(repository, "*.md"))
	blocks := 0
	for _, page := range append(pages, top...) {
		page, _ = filepath.Rel(repository, page)
		for _, block := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(published(t, page), -1) {
			if strings.HasPrefix(block[1], "[language-server.") {
				continue // Helix's configuration, and not ours
			}
			blocks++
			text := block[1]
			for line := range strings.Lines(required) {
				if key, _, _ := strings.Cut(line, " "); !regexp.MustCompile(`(?m)^\s*` + key + `\s*=`).MatchString(text) {
					text = line + text
				}
			}
			if _, err := load(t, FileName, text); err != nil {
				t.Errorf("%s: %v\n%s", page, err, block[1])
			}
		}
	}
	if blocks == 0 {
		t.Error("found no configuration in the docs")
	}
}
