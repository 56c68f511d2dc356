package hooks

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"
	"unicode/utf8"

	"hypervigilant/internal/config"
	"hypervigilant/internal/glob"
)

// FuzzOldPin writes a pin as the first release did, and reads it back.
func FuzzOldPin(f *testing.F) {
	f.Add("ws://127.0.0.1:4500", "samples/**", int64(0))
	f.Add(`a", AuthTokenEnv:"b`, `my "keys"/[a] [b]é`, int64(1e12))
	f.Fuzz(func(t *testing.T, url, allow string, tokens int64) {
		_, _ = parseOldPin([]byte(url), config.Default()) // any text may be in the file
		cfg := config.Default()
		var err error
		if cfg.Secrets.Allow, err = glob.Compile([]string{allow, "b"}); err != nil || !utf8.ValidString(url) {
			return
		}
		cfg.AgentID, cfg.Model, cfg.Connection.URL, cfg.Limits.TokensPerDay = "a", "m", url, tokens
		cfg.Tools.Ask = strings.Fields("TaskGet TaskList")
		text, _ := json.Marshal(map[string]string{
			"agent_id": "a", "state_dir": ".hypervigilant", "respect_gitignore": "true",
			"[connection]": fmt.Sprintf(`config.Connection{Backend:"cloud", URL:%q, AuthTokenEnv:"", SharedFilesystem:false, RequestTimeout:30000, StartupTimeout:60000}`, url),
			"[secrets]":    fmt.Sprintf("%q", []string{allow, "b"}),
			"[tools]":      `{[] ["TaskGet" "TaskList"]}`,
			"[limits]":     fmt.Sprintf("{TurnsPerHour:120 TokensPerDay:%d StepsPerTurn:50 TurnTimeout:900000}", tokens),
		})
		if old, err := parseOldPin(text, cfg); err != nil || !maps.Equal(old.Pins(), cfg.Pins()) {
			t.Errorf("%s: got %+v, %v", text, old, err)
		}
	})
}
