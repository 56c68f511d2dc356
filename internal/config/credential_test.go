package config

import (
	"os"
	"path/filepath"
	"testing"
)

const key = cloudKeyPrefix + "hunter2"

func wantCredential(t *testing.T, c *Config, root, want string) {
	t.Helper()
	if got, err := c.Credential(root); got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestCredentialChain(t *testing.T) {
	root, here := t.TempDir(), t.TempDir()
	t.Chdir(here)
	t.Setenv(CloudKeyVariable, "")
	c := Default()
	_, err := c.Credential(root)
	wantSetup(t, err, "LETTA_API_KEY is not set", root)

	t.Setenv(CloudKeyVariable, key+"-ambient")
	if err := os.Mkdir(filepath.Join(root, ".env"), 0o700); err != nil {
		t.Fatal(err)
	}
	wantCredential(t, c, root, key+"-ambient")

	root = t.TempDir()
	write(t, here, ".env", "LETTA_API_KEY="+key+"-here")
	write(t, root, ".env", "LETTA_API_KEY=\nTOKEN=abc")
	wantCredential(t, c, root, key+"-here")

	write(t, root, ".env", "TOKEN=abc\nLETTA_API_KEY="+key)
	wantCredential(t, c, root, key)
	if os.Getenv("TOKEN") == "abc" {
		t.Error("another variable reached the environment")
	}

	c.Connection = Connection{Backend: BackendRemote, AuthTokenEnv: "TOKEN"}
	wantCredential(t, c, root, "abc")
	c.Connection = Connection{Backend: BackendLocal}
	wantCredential(t, c, root, "")
}

func TestEnvFileAsPeopleWriteIt(t *testing.T) {
	forms := savedForms(t, "LETTA_API_KEY="+key+"\nOTHER=1\n")
	forms["export"] = "  export LETTA_API_KEY = '" + key + "' # mine\n"
	forms["foreign lines"] = "source ./x\nA=\"open\n# LETTA_API_KEY=old\nLETTA_API_KEY_2=no\nLETTA_API_KEY=\"" + key + "\"\n"
	for name, text := range forms {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			write(t, root, ".env", text)
			wantCredential(t, Default(), root, key)
		})
	}
}

func TestCredentialErrorsQuoteNothing(t *testing.T) {
	for text, want := range map[string]string{
		"A=hunter2\nLETTA_API_KEY=\"" + key: ".env:2",
		"LETTA_API_KEY " + key:              ".env:1",
		"LETTA_API_KEY=hunter2":             "does not start with sk-let-",
		"LETTA_API_KEY=" + key + " x":       "holds a space",
	} {
		root := t.TempDir()
		write(t, root, ".env", text)
		_, err := Default().Credential(root)
		wantSetup(t, err, want)
	}
}
