package inbox

import (
	"bytes"
	"context"
	"embed"
	"html/template"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"

	"github.com/dustin/go-humanize"

	"hypervigilant/engine"
	"hypervigilant/gitwatch"
	"hypervigilant/internal/display"
)

// pageSize is how many findings or turns a page holds.
const pageSize = 20

var (
	//go:embed web
	files embed.FS
	//go:embed templates
	templateFiles embed.FS
)

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"markdown": markdown, "prose": prose, "name": display.Escape, "count": display.Count,
		"ago": humanize.Time, "comma": humanize.Comma, "short": gitwatch.Short,
	}).ParseFS(templateFiles, "templates/*.html"))
})

// page is one answer to the browser. Of the views' fields, only that of View is set.
type page struct {
	View     string
	Query    url.Values
	Projects []*summary // all, for the side bar
	Chosen   []*summary // those that the view shows
	Pager    pager

	Findings findingsView
	Timeline timelineView
	Lessons  []lessonCard
	Status   []statusCard

	ctx     context.Context
	overdue *overdue
}

func (s *Server) view(name string, load func(*page)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p := &page{View: name, Query: r.URL.Query(), ctx: r.Context(), overdue: &s.overdue}
		p.loadProjects(s.projects())
		load(p)
		var html bytes.Buffer
		if err := templates().ExecuteTemplate(&html, "page.html", p); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = html.WriteTo(w) // the tab may have been closed
	}
}

func (p *page) loadProjects(projects []Project) {
	for _, project := range projects {
		s := &summary{Project: project}
		if p.Projects = append(p.Projects, s); !p.Query.Has("project") || p.Query.Get("project") == s.Key() {
			p.Chosen = append(p.Chosen, s)
		}
	}
	readEach(p.overdue, p.Projects, func(s *summary) (read summary, err error) {
		if read.Overview, err = s.Engine.Overview(p.ctx); err == nil {
			read.Open, err = s.Engine.Findings(p.ctx, engine.FindingFilter{})
		}
		return read, err
	}, func(s *summary, read summary) { s.Overview, s.Open = read.Overview, read.Open })
}

// Open counts the open findings of the chosen projects.
func (p *page) Open() (n int) {
	for _, s := range p.Chosen {
		n += len(s.Open)
	}
	return n
}

// Waiting counts what the chosen projects have yet to send.
func (p *page) Waiting() (n int) {
	for _, s := range p.Chosen {
		n += s.Waiting()
	}
	return n
}

// Usable lists the chosen projects that can take a message or a lesson.
func (p *page) Usable() []*summary {
	return slices.DeleteFunc(slices.Clone(p.Chosen), func(s *summary) bool { return !s.isReadable() })
}

// IsComplete reports that every chosen project could be read, so that an empty view means that there is nothing.
func (p *page) IsComplete() bool { return len(p.Chosen) > 0 && len(p.Usable()) == len(p.Chosen) }

// With is the address of this view's first page with one parameter set, or for "" taken out.
func (p *page) With(name, value string) string {
	query := maps.Clone(p.Query)
	for _, reset := range []string{"page", "id", name} {
		query.Del(reset)
	}
	if value != "" {
		query.Set(name, value)
	}
	return "?" + query.Encode()
}

// To is the address of another view of the same projects.
func (p *page) To(path string) string {
	if !p.Query.Has("project") {
		return path
	}
	return path + "?project=" + url.QueryEscape(p.Query.Get("project"))
}

// pager leads to the neighbouring pages.
type pager struct {
	First, Last  int // counted from 1
	Newer, Older string
}

func (p *page) number() int {
	n, _ := strconv.ParseInt(p.Query.Get("page"), 10, 16)
	return max(int(n), 1)
}

// paged returns the part of a list that is asked for, or the last part if the list has become shorter.
func paged[T any](p *page, all []T) []T {
	n := min(p.number(), max(len(all)-1, 0)/pageSize+1)
	from, to := (n-1)*pageSize, min(n*pageSize, len(all))
	if p.Pager = (pager{First: from + 1, Last: to}); n > 1 {
		p.Pager.Newer = p.With("page", strconv.Itoa(n-1))
	}
	if to < len(all) {
		p.Pager.Older = p.With("page", strconv.Itoa(n+1))
	}
	return all[from:to]
}

// ofProject picks the cards of one project.
func ofProject[T interface{ project() *summary }](cards []T, s *summary) []T {
	return slices.DeleteFunc(slices.Clone(cards), func(c T) bool { return c.project() != s })
}

// card is what every entry of a list has.
type card struct{ Project *summary }

func (c card) project() *summary { return c.Project }
