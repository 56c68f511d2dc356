package secret

import (
	"path"
	"strings"
)

// A syntax is a family of formats. They differ in what a value without quotes means.
type syntax int

const (
	prose    syntax = iota // it may be a value, or the start of a sentence
	script                 // it is a value, up to the next space
	settings               // it is a value, up to the end of the line
	source                 // it is an expression
)

const (
	proseEndings    wordList = ".md .markdown .mdx .txt .text .rst .adoc .org .tex .html .htm .log .eml"
	settingsEndings wordList = ".yaml .yml .ini .cfg .cnf .conf .properties .toml .tfvars .nmconnection"
	sourceEndings   wordList = ".c .cc .cjs .clj .cpp .cs .css .cts .dart .erl .ex .exs .fs .go .gradle .groovy .h .hcl .hpp .hs .ino .ipynb " +
		".java .jl .js .json .json5 .jsonc .jsonl .jsx .kt .kts .lua .m .map .mjs .mm .mts .nix .php .pl .pm .proto .py .pyi .r .rb .rs .s " +
		".scala .scss .sql .svelte .swift .tf .ts .tsx .vb .vue .zig"
)

// syntaxOf takes a file of an unknown kind for a script, and text from no file for prose.
func syntaxOf(file string) syntax {
	name := withoutCopyMarks(strings.ToLower(path.Base(file)))
	switch ending := path.Ext(name); {
	case file == "" || proseEndings.has(ending):
		return prose
	case settingsEndings.has(ending):
		return settings
	case sourceEndings.has(ending):
		return source
	case templateEndings.has(ending):
		return syntaxOf(strings.TrimSuffix(name, ending))
	}
	return script
}
