package tool

import (
	"encoding/json"
	"strings"
	"testing"
)

type sample struct {
	FilePath string `json:"file_path"`
	Line     int    `json:"line"`
	All      bool   `json:"all"`
	Level    string `json:"level"`
}

var sampleSpec = Spec{Name: "Try", Parameters: Schema{Required: []string{"file_path"}, Properties: map[string]Schema{
	"file_path": {Type: "string"}, "line": {Type: "integer"}, "all": {Type: "boolean"}, "level": {Type: "string", Enum: []string{"low", "high"}},
}}}

func TestParse(t *testing.T) {
	for _, c := range []struct {
		input   string
		want    sample
		refusal string
	}{
		{`{"file_path":" A ","line":2,"all":true,"level":"low"}`, sample{" A ", 2, true, "low"}, ""},
		{`{"FilePath":"a","LINE":" 2","All":"True","level":"HIGH"}`, sample{"a", 2, true, "high"}, ""},
		{`{"path":1.50,"line":2.0,"all":1,"level":"Medium"}`, sample{"1.50", 2, true, "Medium"}, ""},
		{`"{\"file\":\"a\"}"`, sample{FilePath: "a"}, ""},
		{`{"file_path":"","line":"","all":null,"other":null}`, sample{}, ""},
		{`{"file_path":"a","path":"a"}`, sample{FilePath: "a"}, ""},
		{`{"file_path":"a","path":"b"}`, sample{FilePath: "a"}, "given twice"},
		{`{"file_path":"a","line":"2-4","all":true}`, sample{FilePath: "a", All: true}, "line must be of type integer"},
		{`{"file_path":"a","line":2.5}`, sample{FilePath: "a"}, "line must be of type integer"},
		{`{"file_path":"a","line":1e99}`, sample{FilePath: "a"}, "line must be of type integer"},
		{`{"file_path":"a","all":"perhaps"}`, sample{FilePath: "a"}, "all must be of type boolean"},
		{`{"file_path":["a"]}`, sample{}, "file_path must be of type string"},
		{`{"colour":1,"file_path":"a"}`, sample{FilePath: "a"}, `Try takes all, file_path, level, line, and no "colour"`},
		{`{"file_path":null,"line":3}`, sample{Line: 3}, "Try needs the argument file_path"},
		{`[]`, sample{}, "one JSON object"},
	} {
		var got sample
		err := sampleSpec.Parse(json.RawMessage(c.input), &got)
		if got != c.want || (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s: %+v, %v; want %+v, %q", c.input, got, err, c.want, c.refusal)
		}
	}
}

// What Parse takes, it takes in the same way once that is written out properly.
func FuzzParse(f *testing.F) {
	f.Add(`{"Path":7,"line":"2","all":"t","level":"LOW"}`)
	f.Fuzz(func(t *testing.T, input string) {
		var first, second sample
		if sampleSpec.Parse(json.RawMessage(input), &first) != nil {
			return
		}
		proper, _ := json.Marshal(first)
		if err := sampleSpec.Parse(proper, &second); err != nil || first != second {
			t.Errorf("%+v became %+v, %v", first, second, err)
		}
	})
}
