package hooks

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"hypervigilant/internal/config"
	"hypervigilant/internal/glob"
	"hypervigilant/internal/problem"
)

// pinned holds the keys through which a checked-out branch could send files or
// the credential elsewhere, or spend without bound.
func pinned(cfg *config.Config) map[string]string {
	return map[string]string{
		"agent_id":          cfg.AgentID,
		"state_dir":         cfg.StateDir,
		"respect_gitignore": fmt.Sprint(cfg.RespectGitignore),
		"[connection]":      fmt.Sprintf("%#v", cfg.Connection),
		"[secrets]":         fmt.Sprintf("%q", cfg.Secrets.Allow.Patterns()),
		"[tools]":           fmt.Sprintf("{%q %q}", cfg.Tools.AutoAllow, cfg.Tools.Ask),
		"[limits]":          fmt.Sprintf("%+v", cfg.Limits),
	}
}

func (p *Project) pin(cfg *config.Config) error {
	text, err := json.MarshalIndent(pinned(cfg), "", "  ")
	if err != nil {
		return err
	}
	return replace(filepath.Join(p.dir, pinFile), string(text), 0o600)
}

// CheckPin fails if cfg differs, in a pinned key, from the one that the hooks were installed with.
func (p *Project) CheckPin(cfg *config.Config) error {
	const cure = "If the configuration is as you want it, run `hypervigilant hooks install` again."
	var then map[string]string
	text, err := os.ReadFile(filepath.Join(p.dir, pinFile))
	if err == nil {
		err = json.Unmarshal(text, &then)
	}
	if err != nil {
		return problem.Setup(cure, "the pinned configuration cannot be read: %w", err)
	}
	changed := pinned(cfg)
	maps.DeleteFunc(changed, func(key, value string) bool { return then[key] == value })
	if len(changed) > 0 {
		return problem.Setup(cure, "%s changed since the hooks were installed", strings.Join(slices.Sorted(maps.Keys(changed)), ", "))
	}
	return nil
}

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
