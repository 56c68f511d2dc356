package change

import "testing"

func TestIsBinary(t *testing.T) {
	for data, want := range map[string]bool{
		"one\ntwo\n": false, "one\ntwo\x00\n": false, "\x00#!/bin/sh\r\n": false, "caf\xe9\x00\n": false, "\xff\xfea\x00\n\x00": false,
		"\x00": true, "PNG\x00data": true, "\x89PNG\r\n\x1a\n\x00": true, "k\x00e\x00y\x00\n\x00": true,
	} {
		if IsBinary([]byte(data)) != want {
			t.Errorf("IsBinary(%q) = %v", data, !want)
		}
	}
}
