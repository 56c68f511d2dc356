package main

import (
	"embed"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"hypervigilant/demo/internal/patch"
	"hypervigilant/internal/display"
	"hypervigilant/internal/event"
)

const (
	maxImage = 8 << 20
	// maxMerge holds three documents as JSON, with room for a draft that has grown past its limit.
	maxMerge = 16 * maxDocument

	// An SVG that is opened on its own is a page too.
	imagePolicy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"
)

var imageTypes = map[string]string{
	".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif",
	".webp": "image/webp", ".avif": "image/avif", ".svg": "image/svg+xml",
}

//go:embed web
var web embed.FS

// page is what the browser talks to.
type page struct {
	document *document
	activity *activity
}

func newPage(dir string, changed func()) *page {
	return &page{newDocument(dir, changed), newActivity(changed)}
}

// hear takes the watcher's events.
func (p *page) hear(e event.Event) {
	// The poller also notices the agent's write, and may do so after the turn.
	if e.Kind == event.Saved && p.document.isTheAgents() {
		return
	}
	if e.Kind != event.Edit {
		p.activity.hear(e.Kind)
		return
	}
	if e.Files[0].Path != documentName {
		p.activity.note("revised", "The agent wrote another file.")
		return
	}
	added, removed := patch.Lines(e.Text)
	added = slices.DeleteFunc(added, func(line patch.Line) bool { return strings.TrimSpace(line.Text) == "" })
	p.document.markRevised(added, removed)
	switch {
	case len(added) > 0:
		p.activity.note("revised", "The agent wrote "+display.Count(len(added), "line")+".")
	case len(removed) > 0:
		p.activity.note("revised", "The agent cut "+display.Count(len(removed), "line")+".")
	}
}

// routes keeps the page's own under a hidden name, so that every other path can be the document's image.
func (p *page) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, web, "web/index.html") })
	mux.HandleFunc("GET /.app/{file}", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, web, "web/"+r.PathValue("file")) })
	mux.HandleFunc("GET /.app/state", p.state)
	mux.HandleFunc("PUT /.app/document", withText(maxDocument, p.save))
	mux.HandleFunc("POST /.app/preview", withText(maxDocument, p.preview))
	mux.HandleFunc("POST /.app/merge", withText(maxMerge, mergeDraft))
	mux.HandleFunc("GET /{name...}", p.image)
	return mux
}

// pageState is what the page fetches whenever something has changed.
type pageState struct {
	Workspace string   `json:"workspace"`
	File      *version `json:"file"`
	Panel     panel    `json:"panel"`
}

func (p *page) state(w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusOK, pageState{workspaceKey(p.document.dir), p.document.latest(), p.activity.latest()})
}

// withText reads a request's body.
func withText(limit int64, handle func(w http.ResponseWriter, r *http.Request, text string)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		text, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
		switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
		case tooLarge:
			refuseSize(w)
		case err != nil || !utf8.Valid(text):
			http.Error(w, "The document did not arrive as UTF-8 text.", http.StatusBadRequest)
		default:
			handle(w, r, string(text))
		}
	}
}

func refuseSize(w http.ResponseWriter) {
	http.Error(w, "The document is limited to 256 KiB. Shorten it to save.", http.StatusRequestEntityTooLarge)
}

func (p *page) save(w http.ResponseWriter, r *http.Request, text string) {
	now, err := p.document.save(r.Context(), text, r.Header.Get("If-Match"))
	switch {
	case err == nil:
		p.activity.note("saved", "You saved.")
		reply(w, http.StatusOK, now)
	case errors.Is(err, errStale):
		reply(w, http.StatusPreconditionFailed, now)
	case errors.Is(err, errTooLarge):
		refuseSize(w)
	default:
		http.Error(w, documentName+" could not be written. Check the disk and its permissions.", http.StatusInternalServerError)
	}
}

// rendered is a draft as the preview shows it, with the agent's marks at the draft's own lines.
type rendered struct {
	HTML string `json:"html"`
	marks
}

func (p *page) preview(w http.ResponseWriter, _ *http.Request, text string) {
	file := p.document.latest()
	marks := file.marks.follow(file.Text, text)
	reply(w, http.StatusOK, rendered{render(text, marks.Revised), marks})
}

// mergeDraft brings what has happened to the file since base into a draft. It writes nothing.
func mergeDraft(w http.ResponseWriter, _ *http.Request, body string) {
	var asked struct {
		Base, File string
		Draft      draft
	}
	if err := json.Unmarshal([]byte(body), &asked); err != nil {
		http.Error(w, "The draft did not arrive whole.", http.StatusBadRequest)
		return
	}
	m := merge(asked.Base, asked.Draft.Text, asked.File)
	reply(w, http.StatusOK, struct {
		WithDraft draft     `json:"withDraft"`
		WithFile  draft     `json:"withFile"`
		Overlaps  []overlap `json:"overlaps,omitempty"`
	}{asked.Draft.become(m.withDraft), asked.Draft.become(m.withFile), m.overlaps})
}

func reply(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(v)
}

func (p *page) image(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	mime, isImage := imageTypes[strings.ToLower(path.Ext(name))]
	if !isImage {
		http.NotFound(w, r)
		return
	}
	data, err := readInside(p.document.dir, name, maxImage)
	switch {
	case errors.Is(err, errTooLarge):
		http.Error(w, "Images are limited to 8 MiB.", http.StatusRequestEntityTooLarge)
	case err != nil:
		http.NotFound(w, r)
	default:
		w.Header().Set("Content-Type", mime)
		w.Header().Set("Content-Security-Policy", imagePolicy)
		_, _ = w.Write(data)
	}
}
