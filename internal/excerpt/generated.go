package excerpt

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// headerBytes is how far into a file a generator's mark is looked for.
const headerBytes = 1000

var lockFiles = []string{
	"package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "deno.lock", "go.sum", "go.work.sum",
	"cargo.lock", "poetry.lock", "pipfile.lock", "uv.lock", "pdm.lock", "pixi.lock", "conda-lock.yml", "gemfile.lock", "composer.lock",
	"mix.lock", "pubspec.lock", "podfile.lock", "package.resolved", "packages.lock.json", "paket.lock", "gradle.lockfile", "flake.lock",
	"renv.lock", ".terraform.lock.hcl", "module.bazel.lock",
}

// IsLockFile reports a file in which a package manager pins versions.
func IsLockFile(name string) bool {
	return slices.Contains(lockFiles, strings.ToLower(path.Base(name)))
}

// IsMinified reports a bundler's output by its name.
func IsMinified(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc([]string{".min.js", ".min.css", ".js.map", ".css.map"}, func(end string) bool { return strings.HasSuffix(name, end) })
}

// SaysGenerated reports a text whose opening comments say that a program wrote it.
func SaysGenerated(text []byte) bool {
	for raw := range bytes.Lines(bytes.TrimPrefix(text[:min(len(text), headerBytes)], []byte("\uFEFF"))) {
		line := strings.ToLower(strings.TrimSpace(string(raw)))
		words := strings.TrimLeft(line, "/*#-;<!? \t")
		switch {
		case line != "" && words == line:
			return false // past the comments
		case strings.HasPrefix(words, "@generated"), strings.HasPrefix(words, "auto-generated>"),
			strings.Contains(words, "generated") && strings.Contains(words, "do not edit"):
			return true
		}
	}
	return false
}
