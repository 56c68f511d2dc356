package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"hypervigilant/internal/event"
)

const measuredCommits = 200

// messages weighs the message for each commit of a real history against its plain patch. Go's own
// parser, which the product does not use, says whether a hunk came with its whole function.
func messages(b *bench) {
	t := b.newTree("the history")
	b.exec(b.history, "git", "clone", "-q", ".", t.root)
	t.write("hypervigilant.toml", []byte("version = 1\nproject = \"history\"\nagent_id = \"agent-none\"\ninclude = [\"**/*\"]\nmax_batch_bytes = 8000000\n"))
	git := func(args ...string) string { return b.exec(t.root, append([]string{"git"}, args...)...) }
	var ratios float64
	var commits, sent, plain, hunks, whole int
	for _, commit := range strings.Fields(git("rev-list", "--no-merges", "--min-parents=1", fmt.Sprint("--max-count=", measuredCommits), "HEAD")) {
		patch, message := git("diff", commit+"^", commit), ""
		for line := range strings.Lines(b.exec(t.root, b.program, "review", commit, "--dry-run", "--format", "json")) {
			if e := (event.Event{}); json.Unmarshal([]byte(line), &e) == nil && e.Kind == event.Message {
				message += withoutBrief(e.Text)
			}
		}
		if message == "" {
			continue
		}
		commits, sent, plain, ratios = commits+1, sent+len(message), plain+len(patch), ratios+float64(len(message))/float64(len(patch))
		shown := patchesByPath(message)
		for name, file := range patchesByPath(patch) {
			if path.Ext(name) != ".go" || file.IsNew {
				continue
			}
			functions := functionsIn(git("show", commit+":"+name))
			for _, hunk := range file.TextFragments {
				if touched := touchedBy(hunk, functions); len(touched) > 0 {
					if hunks++; !slices.ContainsFunc(touched, func(f lineRange) bool { return !f.isIn(shown[name]) }) {
						whole++
					}
				}
			}
		}
	}
	if hunks == 0 {
		fail("%s has no history of Go functions; name another repository with HISTORY=", b.history)
	}
	row(b, fmt.Sprintf("A commit's message against its plain patch, mean of %d", commits), percent(100*ratios/float64(commits)), atMost(percent(200)))
	note(b, "The same, all messages against all patches", percent(100*float64(sent)/float64(plain)))
	row(b, fmt.Sprintf("Hunks in Go functions that came without all of the function, of %d", hunks), percent(100*float64(hunks-whole)/float64(hunks)), atMost(percent(10)))

	fixed := 0
	for _, text := range must(os.ReadDir("deliver/prompt/texts")) {
		fixed += int(must(text.Info()).Size())
	}
	row(b, "Fixed text of the brief, all parts", size(fixed), atMost(size(2000)))
	reviewOfCode(b)
}

// reviewOfCode changes a line inside a function in each of 200 files, so that functions and uses are looked for.
func reviewOfCode(b *bench) {
	url, frames := b.tap()
	p, round := b.newProject(b.goSource(), url), 0
	row(b, "`review` of 200 changed files of Go's src with their context, less the turns", median(5, func() time.Duration {
		round++
		for changed := 0; changed < 200; {
			name := p.cold()
			if before, after, found := bytes.Cut(p.read(name), []byte("\n\treturn ")); found {
				p.write(name, slices.Concat(before, []byte("\n\tcheck()\n\treturn "), after))
				changed++
			}
		}
		b.commitAll(p.tree)
		began := time.Now()
		took := p.timed(fmt.Sprint("review --format json --conversation code-", round))()
		b.await(p.messages, began, "Some uses of")
		for {
			input, found := frames.find(began, "<input>")
			if !found {
				return took
			}
			finished := b.await(frames, input.at, "<turn_finished>")
			took, began = took-finished.at.Sub(input.at), finished.at
		}
	}), atMost(300*ms))
}

// withoutBrief drops what a conversation is sent only once.
func withoutBrief(text string) string {
	at := strings.Index("\n"+text, "\nProject \"")
	if at < 0 {
		fail("this is no message about changes: %.300s", text)
	}
	return text[at:]
}

func patchesByPath(text string) map[string]*gitdiff.File {
	files, _, err := gitdiff.Parse(strings.NewReader(text))
	check(err)
	byPath := map[string]*gitdiff.File{}
	for _, file := range files {
		byPath[file.NewName] = file
	}
	return byPath
}

// lineRange counts from 1, and holds both ends.
type lineRange struct{ first, last int64 }

func functionsIn(source string) (all []lineRange) {
	files := token.NewFileSet()
	file, _ := parser.ParseFile(files, "", source, parser.SkipObjectResolution) // of a broken file, what can be read
	for _, declaration := range file.Decls {
		if f, ok := declaration.(*ast.FuncDecl); ok {
			all = append(all, lineRange{int64(files.Position(f.Pos()).Line), int64(files.Position(f.End()).Line)})
		}
	}
	return all
}

// touchedBy lists the functions in which a hunk adds or removes a line.
func touchedBy(hunk *gitdiff.TextFragment, functions []lineRange) (touched []lineRange) {
	next := hunk.NewPosition
	for _, line := range hunk.Lines {
		for _, f := range functions {
			if next <= f.last && (line.Op == gitdiff.OpAdd && f.first <= next || line.Op == gitdiff.OpDelete && f.first < next) {
				touched = append(touched, f)
			}
		}
		if line.New() {
			next++
		}
	}
	return touched
}

func (r lineRange) isIn(file *gitdiff.File) bool {
	return file != nil && slices.ContainsFunc(file.TextFragments, func(hunk *gitdiff.TextFragment) bool {
		return hunk.NewPosition <= r.first && r.last < hunk.NewPosition+hunk.NewLines
	})
}
