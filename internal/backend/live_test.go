//go:build live

package backend

import (
	"os"
	"testing"
)

// TestLive spends tokens on Letta Cloud. It makes agents of its own, one at a time, and deletes them.
func TestLive(t *testing.T) {
	key := os.Getenv("LETTA_API_KEY")
	if key == "" {
		t.Fatal("the live suite needs LETTA_API_KEY")
	}
	checkCloud(t, key)
}
