package deliver

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"hypervigilant/internal/change"
	"hypervigilant/internal/config"
	"hypervigilant/internal/glob"
	"hypervigilant/internal/store"
)

func text(s string) *change.Version { return change.NewVersion([]byte(s)) }

func withRules() *config.Config {
	cfg, all := config.Default(), []change.Event{change.Add, change.Edit, change.Delete}
	cfg.PromptRules = []config.Rule{
		{Name: "tone", Match: glob.MustCompile("**/*.md"), Events: all, Prompt: "Mind the tone."},
		{Name: "auth", Match: glob.MustCompile("auth/**"), Events: all, Prompt: "Mind the keys.", Conversation: "security"},
	}
	return cfg
}

func TestRoutes(t *testing.T) {
	changes := []change.Change{
		{Path: "auth/in.md", OldPath: "in.md", Old: text("a"), New: text("a")},
		{Path: "out.md", OldPath: "auth/out.md", Old: text("b"), New: text("b")},
	}
	const security = "named:security: add auth/in.md, delete auth/out.md"
	for _, c := range []struct {
		routing  string
		maxFiles int
		want     []string
	}{
		{config.RoutingProject, 2, []string{"project: rename auth/in.md, rename out.md", security}},
		{config.RoutingPerFile, 2, []string{"file:auth/in.md: rename auth/in.md", "file:out.md: rename out.md", security}},
		{config.RoutingPerFile, 1, []string{"project: rename auth/in.md, rename out.md", security}},
	} {
		cfg := withRules()
		cfg.Routing, cfg.MaxScanFiles = c.routing, c.maxFiles
		var got []string
		for _, p := range Route(cfg, store.Job{Changes: changes}) {
			var files []string
			for _, c := range p.Changes {
				files = append(files, fmt.Sprint(c.Event(), " ", c.Path))
			}
			got = append(got, p.Route+": "+strings.Join(files, ", "))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s routing up to %d files: %q, want %q", c.routing, c.maxFiles, got, c.want)
		}
	}
}

func TestEachRouteHearsOnlyItsRules(t *testing.T) {
	cfg := withRules()
	jobs := Route(cfg, store.Job{Trigger: store.Save, Changes: []change.Change{{Path: "auth/a.md", New: text("a\n")}}})
	for i, want := range []string{"tone", "auth"} {
		if got := rulesFor(cfg, &jobs[i]); len(got) != 1 || got[0].Name != want || len(got[0].Changes) != 1 {
			t.Errorf("%s hears %+v", jobs[i].Route, got)
		}
	}
}
