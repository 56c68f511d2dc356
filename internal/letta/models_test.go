package letta

import "testing"

func TestHandlesOfModelsThatAPersonRuns(t *testing.T) {
	for handle, serial := range map[string]bool{
		"ollama/tiny:latest": true, "ollama/hf.co/some/one:Q4": true, "llama.cpp/tiny": true, "llama-cpp/tiny": true, "lmstudio/a/b": true,
		"ollama-cloud/big": false, "openai-compatible/tiny": false, "anthropic/ollama": false, "": false,
	} {
		if got := (Model{Handle: handle}).IsSerial(); got != serial {
			t.Errorf("%s: serial = %t", handle, got)
		}
	}
}
