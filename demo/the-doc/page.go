package main

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"path"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"hypervigilant/demo/internal/patch"
	"hypervigilant/internal/display"
	"hypervigilant/internal/event"
)

const (
	maxImage = 8 << 20

	pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; img-src 'self'; " +
		"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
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
	changed  *bell
	document *document
	activity *activity
}

func newPage(dir string) *page {
	changed := new(bell)
	return &page{changed, newDocument(dir, changed), newActivity(changed)}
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
	p.document.markRevised(added)
	switch {
	case len(added) > 0:
		p.activity.note("revised", "The agent wrote "+display.Count(len(added), "line")+".")
	case len(removed) > 0:
		p.activity.note("revised", "The agent cut "+display.Count(len(removed), "line")+".")
	}
}

// handler keeps its own routes under a hidden name, so that every other path can be the document's image.
func (p *page) handler(address net.Addr) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, web, "web/index.html") })
	mux.HandleFunc("GET /.app/{file}", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, web, "web/"+r.PathValue("file")) })
	mux.HandleFunc("GET /.app/events", p.stream)
	mux.HandleFunc("PUT /.app/document", withText(p.save))
	mux.HandleFunc("POST /.app/preview", withText(preview))
	mux.HandleFunc("GET /{name...}", p.image)
	return onlyFrom(address, mux)
}

// onlyFrom refuses other sites, and names that merely resolve to this machine.
func onlyFrom(address net.Addr, next http.Handler) http.Handler {
	_, port, _ := net.SplitHostPort(address.String())
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", pagePolicy)
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		ownHost := r.Host == address.String() || r.Host == "localhost:"+port
		if origin := r.Header.Get("Origin"); !ownHost || origin != "" && origin != "http://"+r.Host {
			http.Error(w, "This page answers only to itself, at http://"+address.String()+".", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// stream sends the document and the panel at once, and again whenever they change.
func (p *page) stream(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(w, "retry: 1000\n\n")
	sent := map[string]any{}
	send := func(name string, value any) {
		if !reflect.DeepEqual(sent[name], value) {
			sent[name] = value
			data, _ := json.Marshal(value) // plain structs
			_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, data)
		}
	}
	for {
		changed := p.changed.next()
		send("document", p.document.latest())
		send("panel", p.activity.latest())
		_ = http.NewResponseController(w).Flush() // a reader that has left ends the context
		select {
		case <-changed:
		case <-r.Context().Done():
			return
		}
	}
}

// withText reads a request's body as a document.
func withText(handle func(w http.ResponseWriter, r *http.Request, text string)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		text, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxDocument))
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

func preview(w http.ResponseWriter, _ *http.Request, text string) {
	reply(w, http.StatusOK, version{HTML: render(text, nil)})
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
