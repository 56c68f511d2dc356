package cmd

import (
	"maps"
	"path"
	"slices"
	"strings"

	"hypervigilant/internal/config"
	"hypervigilant/internal/display"
	"hypervigilant/internal/git"
)

func (c *initCmd) askConnection(app *App) (err error) {
	if c.backend() == "" {
		choice, err := app.Term.Choose(app.Ctx, "Where does the agent live?", []string{
			"In Letta Cloud (needs " + config.CloudKeyVariable + ")",
			"On this machine (needs a model provider, such as Ollama)",
			"On an App Server that you run",
		})
		if err != nil {
			return err
		}
		c.Backend = []string{config.BackendCloud, config.BackendLocal, config.BackendRemote}[choice]
	}
	if c.backend() != config.BackendRemote {
		return nil
	}
	if c.ServerURL == "" {
		if c.ServerURL, err = app.Term.Line(app.Ctx, "The server's URL", "ws://127.0.0.1:4500"); err != nil {
			return err
		}
	}
	if c.AuthTokenEnv == "" && !config.IsLoopback(c.ServerURL) {
		if c.AuthTokenEnv, err = app.Term.Line(app.Ctx, "The variable that holds its bearer token", "LETTA_APP_SERVER_TOKEN"); err != nil {
			return err
		}
	}
	if !c.SharedFilesystem && c.Mode != config.ModeReview {
		c.SharedFilesystem, err = app.Term.Confirm(app.Ctx, "May the agent read files here, and propose edits?", false)
	}
	return err
}

// askGlobs offers a code repository's source files, which the default globs would leave unwatched.
func (c *initCmd) askGlobs(app *App, root string) error {
	if c.Include != nil {
		return nil
	}
	// Outside a repository there is no list, and so no offer.
	listed, _ := git.Run(app.Ctx, root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	globs, files := sourceGlobs(git.Split(listed))
	if files == 0 {
		return nil
	}
	question := "This repository has " + display.Count(files, "source file") + ". Watch " + strings.Join(globs, ", ") + " as well as Markdown and text?"
	yes, err := app.Term.Confirm(app.Ctx, question, true)
	if yes {
		c.Include = append(globs, config.Default().Include.Patterns()...)
	}
	return err
}

// sourceGlobs has a glob for each of the commonest languages among paths, and counts their files.
func sourceGlobs(paths []string) (globs []string, files int) {
	const most = 6
	languages := strings.Fields(`.c .cc .cpp .h .hpp .cs .clj .dart .ex .exs .erl .go .hs .java .jl .js .jsx .mjs .kt .lua
		.ml .php .pl .py .r .R .rb .rs .scala .sh .sql .svelte .swift .tf .ts .tsx .vue .zig`)
	counts := map[string]int{}
	for _, name := range paths {
		if ending := path.Ext(name); slices.Contains(languages, ending) {
			counts[ending]++
		}
	}
	endings := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(endings, func(a, b string) int { return counts[b] - counts[a] })
	for _, ending := range endings[:min(len(endings), most)] {
		globs, files = append(globs, "**/*"+ending), files+counts[ending]
	}
	return globs, files
}
