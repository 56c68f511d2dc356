package hooks

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hypervigilant/internal/config"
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
