package testscripts

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"unicode/utf16"
)

func init() {
	commands["lsp"] = startLSP
	commands["editor"] = editor
}

// document is a buffer of the script's editor.
type document struct {
	uri, text string
	version   int
}

type position struct{ Line, Character int }

type span struct{ Start, End position }

func (w *world) uriOf(file string) string {
	return (&url.URL{Scheme: "file", Path: w.MkAbs(file)}).String()
}

// startLSP has the current folder open. The server is started elsewhere, as some editors do.
func startLSP(w *world, neg bool, args []string) {
	root := w.MkAbs(".")
	w.Check(w.Chdir(w.home))
	serve(w, neg, append([]string{"lsp"}, args...))
	w.Check(w.Chdir(root))
	w.call("lsp", "initialize", table{"rootUri": w.uriOf("."), "capabilities": table{}}, false)
	w.notify("lsp", "initialized", table{})
	w.documents = map[string]*document{}
}

func editor(w *world, neg bool, args []string) {
	w.need(!neg && len(args) > 1, "editor VERB FILE [ARG]...")
	verb, file, args := args[0], args[1], args[2:]
	doc, which := w.documents[file], table{"uri": w.uriOf(file)}
	switch {
	case verb == "marks" && len(args) == 1:
		re := w.pattern(`\A` + args[0] + `\z`)
		w.until(func() (string, bool) {
			marks, current := w.marks(file)
			return marks, current && re.MatchString(marks)
		})
	case verb == "open":
		w.documents[file] = &document{w.uriOf(file), w.ReadFile(file), 1}
		w.notify("lsp", "textDocument/didOpen", table{"textDocument": table{"uri": w.uriOf(file), "languageId": "text", "version": 1, "text": w.ReadFile(file)}})
	case doc == nil:
		w.Fatalf("%s is not open", file)
	case verb == "type" && len(args) == 1:
		w.retype(doc, w.unquote(args[0]))
	case verb == "save":
		w.write(file, os.O_TRUNC, doc.text)
		w.notify("lsp", "textDocument/didSave", table{"textDocument": which})
	case verb == "close":
		delete(w.documents, file)
		w.notify("lsp", "textDocument/didClose", table{"textDocument": which})
	case verb == "text":
		_, _ = fmt.Fprint(w.Stdout(), doc.text)
	case verb == "actions" && len(args) > 0:
		w.codeActions(doc, w.number(args[0])-1, args[1:])
	default:
		w.Fatalf("editor cannot %s with %d arguments", verb, len(args))
	}
}

func (w *world) retype(doc *document, text string) {
	doc.text, doc.version = text, doc.version+1
	w.notify("lsp", "textDocument/didChange", table{"textDocument": table{"uri": doc.uri, "version": doc.version}, "contentChanges": []table{{"text": text}}})
}

// marks is a file's latest diagnostics, with lines from 1, and whether they are for its buffer as it is now.
func (w *world) marks(file string) (marks string, current bool) {
	for _, m := range slices.Backward(w.received("lsp")) {
		var params struct {
			URI         string
			Version     int
			Diagnostics []struct {
				Range    span
				Severity int
				Message  string
			}
		}
		if m.Method != "textDocument/publishDiagnostics" {
			continue
		}
		w.Check(json.Unmarshal(m.Params, &params))
		if address, err := url.Parse(params.URI); err != nil || address.Path != w.MkAbs(file) {
			continue
		}
		var lines []string
		for _, d := range params.Diagnostics {
			lines = append(lines, fmt.Sprintf("%d:%d-%d:%d %d %s", d.Range.Start.Line+1, d.Range.Start.Character, d.Range.End.Line+1, d.Range.End.Character, d.Severity, d.Message))
		}
		doc := w.documents[file]
		return strings.Join(lines, "; "), doc == nil || len(lines) == 0 || params.Version == doc.version
	}
	return "nothing published", false
}

// codeActions prints the titles of those at a line, or carries out the one whose title starts with choice.
func (w *world) codeActions(doc *document, line int, choice []string) {
	var actions []struct {
		Title string
		Edit  struct {
			Changes map[string][]struct {
				Range   span
				NewText string
			}
		}
		Command json.RawMessage
	}
	at := table{"line": line, "character": 0}
	w.Check(json.Unmarshal(w.call("lsp", "textDocument/codeAction", table{"textDocument": table{"uri": doc.uri},
		"range": table{"start": at, "end": at}, "context": table{"diagnostics": []table{}}}, false), &actions))
	out := w.Stdout()
	for _, a := range actions {
		if _, _ = fmt.Fprintln(out, a.Title); len(choice) > 0 && strings.HasPrefix(a.Title, choice[0]) {
			for _, edit := range a.Edit.Changes[doc.uri] {
				w.retype(doc, doc.text[:doc.offset(edit.Range.Start)]+edit.NewText+doc.text[doc.offset(edit.Range.End):])
			}
			w.call("lsp", "workspace/executeCommand", a.Command, false)
			return
		}
	}
	if len(choice) > 0 {
		w.Fatalf("no action starts with %q", choice[0])
	}
}

func (d *document) offset(p position) int {
	lines := strings.SplitAfter(d.text, "\n")
	return len(strings.Join(lines[:p.Line], "")) + len(string(utf16.Decode(utf16.Encode([]rune(lines[p.Line]))[:p.Character])))
}
