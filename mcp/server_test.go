package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"testing"

	"hypervigilant/engine/project"
)

func FuzzServePrintsOnlyMessages(f *testing.F) {
	for _, seed := range []string{"{\n", "[]\n\n7\n", `{"jsonrpc":"2.0","id":1,"method":"ping"}` + "\r\n", `{"jsonrpc":"2.0","id":{},"method":1}` + "\n",
		`{"jsonrpc":"2.0","id":1,"result":{}}` + "\n", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"ask"}}` + "\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		printed, out := io.Pipe()
		go func() {
			_ = out.CloseWithError(Serve(t.Context(), bytes.NewReader(input), out, Options{Load: func() (*project.Project, error) { return nil, errors.New("no project") }}))
		}()
		text, err := io.ReadAll(printed)
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(text) {
			var message struct{ JSONRPC string }
			if json.Unmarshal(line, &message) != nil || message.JSONRPC != "2.0" {
				t.Fatalf("printed %q", line)
			}
		}
	})
}
