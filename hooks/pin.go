package hooks

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"hypervigilant/internal/config"
	"hypervigilant/internal/glob"
)

// OldPin returns cfg with the values that the first release's `hooks install` pinned.
// That release wrote each table as Go prints it. It did not pin model, mode or the selection, which stay as in cfg.
func (p *Project) OldPin(cfg *config.Config) (*config.Config, error) {
	text, err := os.ReadFile(filepath.Join(p.dir, pinFile))
	if err != nil {
		return nil, err
	}
	return parseOldPin(text, cfg)
}

func parseOldPin(text []byte, cfg *config.Config) (*config.Config, error) {
	var pin map[string]string
	if err := json.Unmarshal(text, &pin); err != nil {
		return nil, err
	}
	old := config.Default() // so a key that came later holds only at its default
	old.Model, old.Mode, old.Include, old.Exclude = cfg.Model, cfg.Mode, cfg.Include, cfg.Exclude
	old.AgentID, old.StateDir, old.RespectGitignore = pin["agent_id"], pin["state_dir"], pin["respect_gitignore"] == "true"

	c, l := &old.Connection, &old.Limits
	_, connectionErr := fmt.Sscanf(pin["[connection]"],
		"config.Connection{Backend:%q, URL:%q, AuthTokenEnv:%q, SharedFilesystem:%t, RequestTimeout:%d, StartupTimeout:%d}",
		&c.Backend, &c.URL, &c.AuthTokenEnv, &c.SharedFilesystem, &c.RequestTimeout, &c.StartupTimeout)
	_, limitsErr := fmt.Sscanf(pin["[limits]"], "{TurnsPerHour:%d TokensPerDay:%d StepsPerTurn:%d TurnTimeout:%d}",
		&l.TurnsPerHour, &l.TokensPerDay, &l.StepsPerTurn, &l.TurnTimeout)
	autoAllow, ask, _ := strings.Cut(pin["[tools]"], "] [") // no tool has a bracket in its name
	old.Tools.AutoAllow, old.Tools.Ask = quotedIn(autoAllow), quotedIn(ask)
	var secretsErr error
	old.Secrets.Allow, secretsErr = glob.Compile(quotedIn(pin["[secrets]"]))
	return old, errors.Join(connectionErr, limitsErr, secretsErr)
}

// quotedIn lists the Go strings in text.
func quotedIn(text string) (list []string) {
	for {
		start := strings.IndexByte(text, '"')
		if start < 0 {
			return list
		}
		quoted, err := strconv.QuotedPrefix(text[start:])
		if err != nil {
			return list
		}
		item, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it
		list, text = append(list, item), text[start+len(quoted):]
	}
}
