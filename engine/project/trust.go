package project

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"hypervigilant/hooks"
	"hypervigilant/internal/config"
	"hypervigilant/internal/problem"
)

const (
	trustFormat = 1
	trustCure   = "If that is as you want it, run `hypervigilant trust`."
)

// acceptance is the part of a configuration that a person has agreed to.
type acceptance struct {
	Format  int         `json:"format"`
	Time    int64       `json:"time"` // shows a running process that the person has agreed anew
	Pins    config.Pins `json:"pins"`
	Include []string    `json:"include"`
	Exclude []string    `json:"exclude"`

	// Commands may run, and only at Root. A move or a copy carries all else along.
	Commands config.Pins `json:"commands"`
	Root     string      `json:"root"`
}

// Difference is a key whose value is not the one that was accepted. The values are JSON.
type Difference struct{ Key, Old, New string }

func readAcceptance(file string) (*acceptance, error) {
	var a acceptance
	switch found, err := readJSON(file, &a); {
	case a.Format > trustFormat:
		return nil, problem.Setup("Upgrade hypervigilant.", "%s has format %d, and this hypervigilant reads up to %d", file, a.Format, trustFormat)
	case err != nil:
		return nil, problem.Setup("Move it away, and run `hypervigilant trust`.", "cannot read %s: %w", file, err)
	case !found:
		return nil, nil
	}
	return &a, nil
}

// acceptanceOf describes cfg. Of the commands it allows those that are allowed already.
func (p *Project) acceptanceOf(cfg *config.Config) *acceptance {
	a := &acceptance{Format: trustFormat, Time: time.Now().UnixNano(), Root: p.Root,
		Pins: cfg.Pins(), Include: cfg.Include.Patterns(), Exclude: cfg.Exclude.Patterns()}
	if p.trusted != nil && p.trusted.Root == p.Root {
		a.Commands = p.trusted.Commands
	}
	return a
}

// MayRun fails unless the person has trusted, in this folder, the command that a key such as "check.command" holds.
func (p *Project) MayRun(key string) error {
	if command := p.Config.Pins()[key]; command != p.acceptanceOf(p.Config).Commands[key] {
		return problem.Setup(trustCure, "%s = %s is not trusted, and so is not run", key, command)
	}
	return nil
}

// Trust accepts the configuration, commands included, and returns what was new in it.
func (p *Project) Trust(ctx context.Context) ([]Difference, error) {
	a := p.acceptanceOf(p.Config)
	differences := p.differences(a)
	a.Commands = maps.Clone(a.Pins)
	maps.DeleteFunc(a.Commands, func(key, _ string) bool { return !config.IsCommand(key) })
	return differences, p.accept(ctx, a)
}

// Accept is Trust for `hooks install`, which shows nothing and so allows no new command to run.
func (p *Project) Accept(ctx context.Context) error { return p.accept(ctx, p.acceptanceOf(p.Config)) }

func (p *Project) accept(ctx context.Context, a *acceptance) error {
	// It is the state that leads back to this root's trust after a move.
	st, err := p.OpenStore(ctx)
	if err != nil {
		return err
	}
	if err := st.Close(); err != nil {
		return err
	}
	return p.saveTrust(a)
}

func (p *Project) saveTrust(a *acceptance) error {
	if err := writeJSON(p.ownFile(trustFile), a); err != nil {
		return fmt.Errorf("cannot record what is trusted: %w", err)
	}
	p.trusted = a
	_ = os.Remove(p.ownFile(runningFile)) // there may be none
	return nil
}

// differences compares now with what was trusted, and with what a waiting delivery runs under.
func (p *Project) differences(now *acceptance) (all []Difference) {
	trusted, _ := p.trustedOrPinned()
	running, _ := readAcceptance(p.ownFile(runningFile))
	if trusted == nil && running == nil {
		trusted = p.acceptanceOf(config.Default())
	}
	add := func(key, before, after string) {
		if before != after && !slices.ContainsFunc(all, func(d Difference) bool { return d.Key == key }) {
			all = append(all, Difference{key, before, after})
		}
	}
	for _, before := range []*acceptance{running, trusted} {
		if before == nil {
			continue
		}
		for _, key := range before.Pins.Differing(now.Pins) {
			add(key, before.Pins.Value(key), now.Pins.Value(key))
		}
		add("include", config.Show(before.Include), config.Show(now.Include))
		add("exclude", config.Show(before.Exclude), config.Show(now.Exclude))
	}
	for _, key := range now.Commands.Differing(now.Pins) {
		if config.IsCommand(key) {
			add(key, now.Commands.Value(key), now.Pins.Value(key))
		}
	}
	return all
}

// trustedOrPinned falls back on the pin that the first release left with the hooks.
func (p *Project) trustedOrPinned() (*acceptance, error) {
	if p.trusted != nil {
		return p.trusted, nil
	}
	hooked, err := hooks.Find(p.Root, p.Config.File)
	if err != nil {
		return nil, err
	}
	pinned, err := hooked.OldPin(p.Config)
	if err != nil {
		return nil, problem.Setup("Run `hypervigilant trust`.", "this user has not trusted the configuration in this folder")
	}
	return p.acceptanceOf(pinned), nil
}

// CheckTrust says why the hook's worker would not deliver. It changes nothing.
func (p *Project) CheckTrust() error {
	trusted, err := p.trustedOrPinned()
	if err != nil {
		return err
	}
	return changedKeys(trusted.Pins.Differing(p.Config.Pins()))
}

// AsTrusted is the project for a process that no person has started, such as the hook's worker.
// It fails while a pinned key is not as trusted, and selects no more than was trusted.
func (p *Project) AsTrusted() (*Project, error) {
	if err := p.CheckTrust(); err != nil {
		return nil, err
	}
	next := *p
	next.inputs = new(inputs)
	if p.trusted == nil { // an old pin holds, and from now on so do the keys that it lacked
		if err := next.saveTrust(p.acceptanceOf(p.Config)); err != nil {
			return nil, err
		}
	}
	return &next, next.narrowToTrusted()
}

func changedKeys(keys []string) error {
	if len(keys) == 0 {
		return nil
	}
	return problem.Setup(trustCure, "%s changed in the configuration", strings.Join(keys, ", "))
}
