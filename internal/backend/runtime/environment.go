package runtime

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// StoreVariable names the environment variable that moves the local agent store.
const StoreVariable = "LETTA_LOCAL_BACKEND_DIR"

// What the runtime inherits, as patterns of upper-case names.
const (
	systemVariables = "PATH HOME USER LOGNAME TERM LANG LC_* TZ TMPDIR *_PROXY SSL_CERT_* NODE_EXTRA_CA_CERTS " +
		"SYSTEMROOT SYSTEMDRIVE COMSPEC PATHEXT USERPROFILE APPDATA LOCALAPPDATA TEMP TMP " +
		"LETTA_BASE_URL LETTA_CODE_TELEM DO_NOT_TRACK LETTA_ARTIFACTS LETTA_ARTIFACTS_DIR"
	// Only a server with a local agent store talks to model providers itself.
	providerVariables = "*_API_KEY *_BASE_URL OLLAMA_* LETTA_OLLAMA_CONTEXT_LENGTH " +
		"ANTHROPIC_* OPENAI_* AZURE_OPENAI_* AWS_* GOOGLE_* CLOUDFLARE_* HF_TOKEN"
)

// patientProviders leaves a slow model on a person's own machine to the turn's time limit. The server would
// drop the request after five minutes, and silently start it again.
var patientProviders = []string{
	"OLLAMA_TIMEOUT_MS=" + day, "LLAMA_CPP_TIMEOUT_MS=" + day, "LMSTUDIO_TIMEOUT_MS=" + day, "OPENAI_COMPATIBLE_TIMEOUT_MS=" + day,
}

const day = "86400000"

// noProxy adds loopback to the hosts that env keeps from a proxy. Unlike Go, Bun makes no exception for it.
func noProxy(env []string) []string {
	hosts := "localhost,127.0.0.1,::1,[::1],0.0.0.0"
	for _, entry := range env {
		name, listed, _ := strings.Cut(entry, "=")
		switch {
		case !strings.EqualFold(name, "NO_PROXY") || listed == "":
		case listed == "*":
			return nil
		default:
			hosts += "," + listed
		}
	}
	return []string{"NO_PROXY=" + hosts, "no_proxy=" + hosts}
}

func inherited(providers bool) []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		wanted := isAmong(systemVariables, name) || providers && IsProviderVariable(name)
		return !wanted || strings.EqualFold(name, "LETTA_API_KEY")
	})
}

// IsProviderVariable reports a variable by which the runtime may reach a model's provider.
func IsProviderVariable(name string) bool { return isAmong(providerVariables, name) }

func isAmong(patterns, name string) bool {
	return slices.ContainsFunc(strings.Fields(patterns), func(pattern string) bool {
		matched, _ := path.Match(pattern, strings.ToUpper(name))
		return matched
	})
}

// Store is the folder of the local backend's agents, which Letta Code itself uses too.
func Store() string {
	dir := os.Getenv(StoreVariable)
	if dir == "" {
		home, _ := os.UserHomeDir()
		dir = filepath.Join(home, ".letta", "lc-local-backend")
	}
	dir, _ = filepath.Abs(dir)
	return dir
}

// LockStore keeps other Hypervigilant processes from creating a conversation in store. Servers that
// share one would give two conversations the same id.
func LockStore(ctx context.Context, store string) (unlock func(), err error) {
	return lock(ctx, filepath.Join(store, "hypervigilant.lock"))
}
