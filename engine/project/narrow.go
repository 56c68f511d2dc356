package project

import (
	"errors"
	"slices"
	"strings"

	"hypervigilant/internal/config"
	"hypervigilant/internal/glob"
)

// alwaysClosed is the part of the default exclude that holds without being written.
var alwaysClosed = []string{"**/.git/**", "**/" + config.DefaultStateDir + "/**"}

func (p *Project) narrowTo(before *config.Config) error {
	return p.narrow(append(before.Include.Also(), before.Include.Patterns()), before.Exclude.Patterns())
}

func (p *Project) narrowToTrusted() error {
	return p.narrow([][]string{p.trusted.Include}, p.trusted.Exclude)
}

// narrow has p select only what was accepted too: files that match every list of includes, and none of excludes.
func (p *Project) narrow(includes [][]string, excludes []string) error {
	cfg := *p.Config
	include, exclude := cfg.Include.Patterns(), cfg.Exclude.Patterns()
	var also [][]string
	var wider []string
	for _, accepted := range includes {
		added := without(include, accepted)
		if len(added) > 0 && !slices.ContainsFunc(also, func(list []string) bool { return slices.Equal(list, accepted) }) {
			also = append(also, accepted)
			wider = append(wider, notCovered(added, accepted)...)
		}
	}
	dropped := without(excludes, exclude)
	wider = append(wider, notCovered(dropped, slices.Concat(exclude, alwaysClosed))...)

	var includeErr, excludeErr error
	cfg.Include, includeErr = glob.Compile(include, also...)
	cfg.Exclude, excludeErr = glob.Compile(append(exclude, dropped...))
	p.Config, p.Withheld = &cfg, ""
	if slices.Sort(wider); len(wider) > 0 {
		p.Withheld = "the configuration now selects more (" + strings.Join(slices.Compact(wider), ", ") + "), and those files are not sent. " + trustCure
	}
	return errors.Join(includeErr, excludeErr)
}

func without(globs, others []string) []string {
	return slices.DeleteFunc(slices.Clone(globs), func(g string) bool { return slices.Contains(others, g) })
}

// notCovered lists the globs that seem to match more than others do. It tries one path for each,
// which is enough to decide what to tell the person. What is sent does not depend on it.
func notCovered(globs, others []string) []string {
	set, _ := glob.Compile(others) // narrow reports a bad one
	return slices.DeleteFunc(slices.Clone(globs), func(g string) bool {
		if strings.HasSuffix(g, "/") {
			g += "**"
		}
		return set.Match(strings.ReplaceAll(strings.TrimPrefix(g, "./"), "**", "*/*/*"))
	})
}
