package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"hypervigilant/internal/testkit/standin"
)

type arguments = map[string]any

// tools has the model call each tool in a running watcher, and times it on the wire, from request to response.
func tools(b *bench) {
	t := b.notes(10_000)
	url, frames := b.tap()
	p := b.newProject(t, url)
	p.do("permissions yolo")
	var picture bytes.Buffer
	check(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1920, 1080))))
	t.write("picture.png", picture.Bytes())
	needle, saved, edited := t.cold(), t.cold(), t.cold()
	t.write(needle, append(t.read(needle), "Quarterly figures, 2031-04-17, Zanzibar.\n"...))
	t.write(edited, append(t.read(edited), "Revision\n"...))
	w, _ := p.watch()
	p.turn(w, saved)
	p.turn(w, saved) // the first message had the brief
	promptSizes(b, p.request.Load())
	w.stop()

	t.write("hypervigilant.toml", append(t.read("hypervigilant.toml"), "[tools]\nauto_allow = [\"ViewImage\"]\n"...))
	w, _ = p.watch()
	var result string
	call := func(name, want string, args func() arguments) func() time.Duration {
		return func() time.Duration {
			began := time.Now()
			p.call.Store(new(standin.Use(name, args())))
			p.turn(w, saved)
			if result = strings.Join(p.request.Load().Results(), ""); !strings.Contains(result, want) {
				fail("%s answered without %q: %.300s", name, want, result)
			}
			return b.between(frames, began, "external_tool_call_request", "external_tool_call_response")
		}
	}
	fixed := func(args arguments) func() arguments { return func() arguments { return args } }

	p.turn(w, saved)
	before := w.peakMemory()
	for _, search := range []struct{ kind, pattern string }{
		{"a literal", "Zanzibar"},
		{"a regular expression", `Quarterly \w+, \d+`},
		{"a regular expression without a literal", `[0-9]{4}.[0-9]{2}.[0-9]{2},`},
	} {
		took := medians(7, call("Grep", needle, fixed(arguments{"pattern": search.pattern})), b.timer(t.root, "rg", "-n", search.pattern, "."))
		rg := beside("ripgrep", took[1])
		row(b, "`Grep` for "+search.kind+" in "+t.name, took[0], rg.times(2).when(search.kind == "a literal"), rg)
	}
	note(b, "`Grep` for a word on most lines, first page", median(3, call("Grep", ".md:", fixed(arguments{"pattern": "the"}))))
	note(b, "Growth of the watcher's peak memory over all these searches", w.peakMemory()-before)

	n := 0
	next := func() int { n++; return n }
	findingID := regexp.MustCompile(`\b[0-9a-f]{6,}\b`)
	report := call("ReportFinding", "Recorded", func() arguments {
		return arguments{"path": saved, "line": next()%20 + 1, "severity": "note", "message": string(t.prose.sentence())}
	})
	resolve := call("ResolveFinding", "Resolved", func() arguments { return arguments{"id": findingID.FindString(result)} })
	for _, tool := range []struct {
		name, want string
		args       func() arguments
	}{
		{"Read", "Zanzibar", fixed(arguments{"file_path": needle})},
		{"LS", "topic-00", fixed(arguments{"path": "area-000"})},
		{"Glob", "note-009999.md", fixed(arguments{"pattern": "**/*9999.md"})},
		{"Diff", "@@", fixed(arguments{"path": saved})},
		{"Edit", "Changed", func() arguments {
			return arguments{"file_path": edited, "old_string": "Revision", "new_string": fmt.Sprint("Revision ", next())}
		}},
		{"Write", "Created", func() arguments {
			return arguments{"file_path": fmt.Sprintf("written-%d.md", next()), "content": string(t.prose.note(noteBytes))}
		}},
		{"ViewImage", "picture.png", fixed(arguments{"path": "picture.png"})},
	} {
		note(b, "`"+tool.name+"`", median(5, call(tool.name, tool.want, tool.args)))
	}
	took := medians(5, report, resolve)
	note(b, "`ReportFinding`", took[0])
	note(b, "`ResolveFinding`", took[1])
	check(os.Remove(t.root + "/picture.png"))
}

// promptSizes weighs what is paid for at every step, in a request as the model received it.
func promptSizes(b *bench, r *standin.Request) {
	var definitions, ofFiles []json.RawMessage
	for _, tool := range r.Tools {
		definitions = append(definitions, tool.JSON)
		if slices.Contains([]string{"Read", "LS", "Glob", "Grep", "Diff", "Edit", "Write"}, tool.Name) {
			ofFiles = append(ofFiles, tool.JSON)
		}
	}
	row(b, fmt.Sprintf("Schemas of the %d tools under `yolo`", len(definitions)), size(len(must(json.Marshal(definitions)))), atMost(size(4400)))
	row(b, fmt.Sprintf("Of those, the %d file tools", len(ofFiles)), size(len(must(json.Marshal(ofFiles)))), atMost(size(2500)))
	framing, _, _ := strings.Cut(r.Prompt(), "diff --git")
	row(b, "Fixed text of a save's message", size(len(framing)), atMost(size(250)))
}
