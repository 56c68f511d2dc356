package config

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/joho/godotenv"

	"hypervigilant/internal/drive"
	"hypervigilant/internal/problem"
)

// CloudKeyVariable holds the key to Letta Cloud.
const CloudKeyVariable = "LETTA_API_KEY"

const cloudKeyPrefix = "sk-let-"

// CredentialVariable names the variable that the backend needs; "" if it needs none.
func (c *Config) CredentialVariable() string {
	if c.Connection.Backend == BackendCloud {
		return CloudKeyVariable
	}
	return c.Connection.AuthTokenEnv
}

// CredentialFiles lists the files in which Credential looks.
func CredentialFiles(root string) []string { return []string{filepath.Join(root, ".env"), ".env"} }

// Credential looks for the backend's key or token in the project's .env, then
// the current folder's .env, then the environment. No error quotes a value.
func (c *Config) Credential(root string) (string, error) {
	name := c.CredentialVariable()
	if name == "" {
		return "", nil
	}
	files := CredentialFiles(root)
	value, place, err := lookUp(name, files...)
	cure := "Set " + name + " in " + files[0] + " or in the environment"
	if c.Connection.Backend == BackendCloud {
		cure += ` (keys come from https://app.letta.com), or use the backend "local", which needs none`
	}
	switch {
	case err != nil:
		return "", err
	case value == "":
		return "", problem.Setup(cure+".", "%s is not set", name)
	case c.Connection.Backend == BackendCloud && !strings.HasPrefix(value, cloudKeyPrefix):
		return "", problem.Setup("Copy the whole key from https://app.letta.com.", "%s in %s does not start with %s", name, place, cloudKeyPrefix)
	case strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' || r > '~' }):
		return "", problem.Setup("Paste it again, with nothing else on its line.", "%s in %s holds a space or a character that is not ASCII", name, place)
	}
	return value, nil
}

func lookUp(name string, files ...string) (value, place string, err error) {
	for _, file := range files {
		if value, err = fromFile(name, file); value != "" || err != nil {
			return value, file, err
		}
	}
	return strings.TrimSpace(os.Getenv(name)), "the environment", nil
}

// fromFile parses only the lines that set name: the rest of a .env belongs to
// other programs, in dialects that need not be ours.
func fromFile(name, file string) (string, error) {
	if !isRegular(file) {
		return "", nil
	}
	text, err := readText(file)
	if err != nil {
		return "", problem.Setup("Make it readable, or move it away.", "cannot look for %s: %w", name, err)
	}
	value := ""
	for i, line := range strings.Split(withLF(text), "\n") {
		words := strings.FieldsFunc(strings.TrimPrefix(strings.TrimSpace(line), "export "), func(r rune) bool { return strings.ContainsRune("=: \t", r) })
		if len(words) == 0 || words[0] != name {
			continue
		}
		values, err := godotenv.Unmarshal(line)
		if _, ok := values[name]; err != nil || !ok {
			return "", problem.Setup("Write it as "+name+"=value, on one line.", "%s:%d: cannot read the line that sets %s", file, i+1, name)
		}
		value = cmp.Or(strings.TrimSpace(values[name]), value)
	}
	return value, nil
}

// isRegular is false for a .env that is a folder, as Python's often is.
func isRegular(file string) bool {
	info, err := os.Stat(file)
	return err == nil && drive.IsRegular(info)
}
