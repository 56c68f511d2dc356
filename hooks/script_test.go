package hooks

import (
	"os"
	"testing"

	"hypervigilant/internal/testkit/gittest"
)

// Git for Windows checks text out with CRLF, and the script is embedded as it is checked out.
func TestScriptKeepsItsLineEndsInAnyCheckout(t *testing.T) {
	attributes, err := os.ReadFile("../.gitattributes")
	r := gittest.New(t)
	r.Must(err)
	r.Commit("start", ".gitattributes", string(attributes), "hooks/hook.sh", script, "other.sh", "a\n")
	r.Git("-c", "core.autocrlf=true", "checkout-index", "--all", "--prefix=windows/")
	r.Expect(r.Read("windows/other.sh"), "a\r\n")
	r.Expect(r.Read("windows/hooks/hook.sh"), script)
}
