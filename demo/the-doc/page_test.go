package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"hypervigilant/demo/internal/demotest"
	"hypervigilant/internal/event"
	"hypervigilant/internal/webpage"
)

const scriptedSVG = `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="window.ran = 1"><script>window.ran = 1</script></svg>`

// site is a workspace and the address of its page.
type site struct {
	t        *testing.T
	dir, url string
	page     *page // nil when the demo is a process of its own
}

// newSite serves a document with no watcher; the test plays its events.
func newSite(t *testing.T, text string) *site {
	t.Helper()
	s := &site{t: t, dir: filepath.Join(t.TempDir(), "workspace")}
	s.write(documentName, text)
	server, err := webpage.Listen(webpage.Options{AddressFile: filepath.Join(t.TempDir(), "address.json")})
	demotest.Must(t, err)
	s.page, s.url = newPage(s.dir, server.Tell), strings.TrimSuffix(server.URL(), "/")
	s.page.document.allowSaves(noLock)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { s.page.document.follow(ctx) })
	running.Go(func() { expect(t, "serving", server.Serve(ctx, s.page.routes()), nil) })
	t.Cleanup(func() {
		cancel()
		running.Wait()
	})
	return s
}

// write saves by rename, as the agent does.
func (s *site) write(name, text string) {
	s.t.Helper()
	path := filepath.Join(s.dir, name)
	demotest.Must(s.t, os.MkdirAll(filepath.Dir(path), 0o700))
	demotest.Must(s.t, os.WriteFile(path+".tmp", []byte(text), 0o600))
	demotest.Must(s.t, os.Rename(path+".tmp", path))
}

func (s *site) onDisk() string {
	s.t.Helper()
	text, err := os.ReadFile(filepath.Join(s.dir, documentName))
	demotest.Must(s.t, err)
	return string(text)
}

type answer struct {
	status int
	header http.Header
	body   string
}

// send takes headers as pairs of name and value.
func (s *site) send(method, path, body string, headers ...string) answer {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	demotest.Must(s.t, err)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	demotest.Must(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	demotest.Must(s.t, err)
	return answer{response.StatusCode, response.Header, string(text)}
}

func (s *site) save(text, revision string) answer {
	s.t.Helper()
	return s.send("PUT", "/.app/document", text, "If-Match", revision)
}

// shown is what a page that opens now is told.
func (s *site) shown() (document version, side panel) {
	s.t.Helper()
	var state pageState
	demotest.Must(s.t, json.Unmarshal([]byte(s.send("GET", "/.app/state", "").body), &state))
	return *state.File, state.Panel
}

// preview leaves the blocks' line numbers out.
func (s *site) preview(text string) (got rendered) {
	s.t.Helper()
	demotest.Must(s.t, json.Unmarshal([]byte(s.send("POST", "/.app/preview", text).body), &got))
	got.HTML = regexp.MustCompile(` data-line="\d+"`).ReplaceAllString(got.HTML, "")
	return got
}

func (s *site) revision() string {
	s.t.Helper()
	document, _ := s.shown()
	return document.Revision
}

func (s *site) agentWrote(text, hunk string) {
	s.write(documentName, text)
	s.page.hear(event.Event{Kind: event.Edit, Files: []event.File{{Path: documentName}}, Text: "--- a/PROJECT.md\n+++ b/PROJECT.md\n" + hunk})
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestEveryRouteNeedsTheSecretAndThePagesOwnOrigin(t *testing.T) {
	s := newSite(t, "mine\n")
	s.write("a.png", "png")
	origin := s.url[:strings.LastIndex(s.url, "/")]
	for _, stranger := range []struct {
		url     string
		headers []string
	}{{origin, nil}, {origin + "/wrong", nil}, {s.url, []string{"Host", "other.test"}}, {s.url, []string{"Origin", "http://127.0.0.1:1"}}} {
		for _, route := range []string{"GET /", "GET /a.png", "GET /.app/state", "GET /.page/live", "POST /.app/preview", "POST /.app/merge", "PUT /.app/document"} {
			method, path, _ := strings.Cut(route, " ")
			got := (&site{t: t, url: stranger.url}).send(method, path, "theirs", append(stranger.headers, "If-Match", s.revision())...)
			expect(t, fmt.Sprint(route, stranger), got.status, http.StatusForbidden)
		}
	}
	expect(t, "the file", s.onDisk(), "mine\n")
	expect(t, "own origin", s.send("GET", "/", "", "Origin", origin).status, http.StatusOK)
}

func TestOnlyTheWorkspacesImagesAreServed(t *testing.T) {
	s := newSite(t, "text\n")
	for _, name := range []string{"a.png", "pictures/b c.JPG", ".hidden.png", ".private/a.png", "../outside.png", "notes.txt", "page.html", "folder.png/a.png"} {
		s.write(name, "bytes of "+name)
	}
	s.write("limit.png", strings.Repeat("x", maxImage))
	s.write("large.png", strings.Repeat("x", maxImage+1))
	for link, target := range map[string]string{"out.png": "../outside.png", "in.png": "a.png", "linked": "pictures", "up": ".."} {
		demotest.Must(t, os.Symlink(target, filepath.Join(s.dir, link)))
	}

	got := s.send("GET", "/pictures/b%20c.JPG", "")
	expect(t, "body", got.body, "bytes of pictures/b c.JPG")
	expect(t, "type", got.header.Get("Content-Type"), "image/jpeg")
	expect(t, "at the limit", len(s.send("GET", "/limit.png", "").body), maxImage)
	expect(t, "past the limit", s.send("GET", "/large.png", "").status, http.StatusRequestEntityTooLarge)
	for _, path := range []string{
		"/.hidden.png", "/.private/a.png", "/%2eprivate/a.png", "/out.png", "/in.png", "/linked/b%20c.JPG", "/up/outside.png",
		"/../outside.png", "/%2e%2e/outside.png", "/..%2foutside.png", "/pictures%5c..%5c..%5coutside.png", "/pictures/%2e%2e/a.png",
		"/" + filepath.Join(s.dir, "a.png"), "/notes.txt", "/page.html", "/PROJECT.md", "/folder.png", "/missing.png", "/a%00.png",
	} {
		status := s.send("GET", path, "").status // a path that is tidied up loses the secret
		expect(t, path+" is refused", status == http.StatusNotFound || status == http.StatusForbidden, true)
	}
}

func TestSVGCannotRunScript(t *testing.T) {
	s := newSite(t, "text\n")
	s.write("a.svg", scriptedSVG)
	header := s.send("GET", "/a.svg", "").header
	expect(t, "type", header.Get("Content-Type"), "image/svg+xml")
	expect(t, "sniffing", header.Get("X-Content-Type-Options"), "nosniff")
	if policy := header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "sandbox; default-src 'none'") || strings.Contains(policy, "script") {
		t.Errorf("the policy is %q", policy)
	}
	if policy := s.send("GET", "/", "").header.Get("Content-Security-Policy"); !strings.Contains(policy, "script-src 'self';") {
		t.Errorf("the page's policy is %q", policy)
	}
}

func TestTextStaysText(t *testing.T) {
	s := newSite(t, "text\n")
	for text, want := range map[string]string{
		"<script>\nran()\n</script>":    "<pre><code>&lt;script&gt;\nran()\n&lt;/script&gt;</code></pre>\n",
		"a <img src=x onerror=ran()> b": "<p>a &lt;img src=x onerror=ran()&gt; b</p>\n",
		"[a](javascript:ran())":         "<p><a href=\"\">a</a></p>\n",
		"[a](java&#115;cript:ran())":    "<p><a href=\"\">a</a></p>\n",
		"<javascript:ran()>":            "<p><a href=\"\">javascript:ran()</a></p>\n",
		`![a" onerror="ran()](b.png)`:   "<p><img src=\"b.png\" alt=\"a&quot; onerror=&quot;ran()\"></p>\n",
		"```\"><b>\n<b>\n```":           "<pre><code>&lt;b&gt;\n</code></pre>\n",
	} {
		expect(t, text, s.preview(text).HTML, want)
	}
}

func TestTheDocumentIsLimited(t *testing.T) {
	s := newSite(t, "text\n")
	full := strings.Repeat("é", maxDocument/2)
	expect(t, "a preview past the limit", s.send("POST", "/.app/preview", full+"x").status, http.StatusRequestEntityTooLarge)
	expect(t, "a save past the limit", s.save(full+"x", s.revision()).status, http.StatusRequestEntityTooLarge)
	expect(t, "a save that is no text", s.save("\xff", s.revision()).status, http.StatusBadRequest)
	expect(t, "the file", s.onDisk(), "text\n")
	expect(t, "a save at the limit", s.save(full, s.revision()).status, http.StatusOK)

	s.write(documentName, "a\r\n")
	expect(t, "a save that its line endings take past the limit", s.save(strings.Repeat("\n", maxDocument), s.revision()).status, http.StatusRequestEntityTooLarge)
}

func TestAFileThatCannotBeShownIsNotOverwritten(t *testing.T) {
	for text, problem := range map[string]string{strings.Repeat("x", maxDocument+1): "larger than 256 KiB", "caf\xe9": "not UTF-8"} {
		s := newSite(t, "text\n")
		s.write(documentName, text)
		document, _ := s.shown()
		expect(t, problem, strings.Contains(document.Problem, problem), true)
		expect(t, "a save", s.save("draft", document.Revision).status, http.StatusPreconditionFailed)
		expect(t, "the file is untouched", s.onDisk() == text, true)

		s.write(documentName, "text\n")
		document, _ = s.shown()
		expect(t, "the problem once it is cured", document.Problem, "")
	}
}

func TestAStaleSaveIsRefused(t *testing.T) {
	s := newSite(t, "one\n")
	first := s.revision()
	s.write(documentName, "two\n")
	refused := s.save("draft\n", first)
	expect(t, "a stale save", refused.status, http.StatusPreconditionFailed)
	expect(t, "a save with no revision", s.save("draft\n", "").status, http.StatusPreconditionFailed)
	expect(t, "the file", s.onDisk(), "two\n")

	var now version
	demotest.Must(t, json.Unmarshal([]byte(refused.body), &now))
	expect(t, "the text that comes with the refusal", now.Text, "two\n")
	var accepted atomic.Int32
	var tabs sync.WaitGroup
	for range 8 {
		tabs.Go(func() {
			if s.save("draft\n", now.Revision).status == http.StatusOK {
				accepted.Add(1)
			}
		})
	}
	tabs.Wait()
	expect(t, "saves accepted for one revision", accepted.Load(), 1)
	expect(t, "the file", s.onDisk(), "draft\n")
}

func TestASaveKeepsTheFilesEncoding(t *testing.T) {
	s := newSite(t, bom+"# One\r\n")
	document, _ := s.shown()
	expect(t, "the text", document.Text, "# One\n")
	s.save("# One\ntwo\n", document.Revision)
	expect(t, "the file", s.onDisk(), bom+"# One\r\ntwo\r\n")
}

func TestOnlyTheAgentsLinesAreHighlighted(t *testing.T) {
	s := newSite(t, "- a\n")
	s.agentWrote("- a\n- b\n", "@@ -1 +1,2 @@\n - a\n+- b\n")
	s.agentWrote("# Top\n- a\n- b\n", "@@ -1,2 +1,3 @@\n+# Top\n - a\n - b\n")
	// Another editor saves over the agent's next write before the page hears of it.
	s.agentWrote("mine\n# Top\n- a\n- b\n", "@@ -1 +1,2 @@\n+lost\n # Top\n")
	document, _ := s.shown()
	expect(t, "the preview", s.preview(document.Text).HTML, "<p>mine</p>\n<h1 class=\"revised\">Top</h1>\n<ul>\n<li>a</li>\n<li class=\"revised\">b</li>\n</ul>\n")
	expect(t, "in a draft", fmt.Sprint(s.preview("new\nmine\n# Top!\n- a\n- b\n").marks), "{[5] []}")
	s.agentWrote("mine\n# Top\n- b\n", "@@ -2,3 +2,2 @@\n # Top\n-- a\n - b\n")
	s.agentWrote("# Top\n- b\n", "@@ -1,2 +1 @@\n-mine\n # Top\n")
	s.agentWrote("# Top\n- b\n- c\nend\n", "")
	s.agentWrote("# Top\n- b\nend\n", "@@ -2,3 +2,2 @@\n - b\n-- c\n end\n")
	document, _ = s.shown()
	expect(t, "after cuts", fmt.Sprint(s.preview(document.Text).marks), "{[2 1] [3]}")

	s.save(document.Text+"- c\n", document.Revision)
	document, _ = s.shown()
	expect(t, "highlights after a save", fmt.Sprint(s.preview(document.Text).marks), "{[] []}")
}

func TestEveryKindOfBlockCanBeHighlighted(t *testing.T) {
	for _, text := range []string{"a\nb", "```\nb\n```", "\n> b", "- a\n- b\n\n- c", "\n    b", "\n|b|\n|-|"} {
		expect(t, text, strings.Count(render(text, []int{2}), `class="revised"`), 1)
	}
}

func TestThePanelShowsStatesAndNothingPrivate(t *testing.T) {
	const private = "/home/someone/private"
	s := newSite(t, "text\n")
	_, side := s.shown()
	expect(t, "at first", side.State, starting)
	for _, step := range []struct {
		kind event.Kind
		want state
	}{
		{event.Watching, listening}, {event.Waiting, offline}, {event.Recovered, listening}, {event.Saved, receiving},
		{event.TurnStart, working}, {event.Reply, working}, {event.ToolCall, working}, {event.Edit, working}, {event.Saved, working},
		{event.Warning, working}, {event.TurnFail, failed}, {event.Waiting, failed}, {event.TurnStart, working},
		{event.TurnEnd, finished}, {event.Recovered, finished},
	} {
		s.page.hear(event.Event{Kind: step.kind, Text: private, Tool: private, Route: private, Files: []event.File{{Path: private}}})
		_, side = s.shown()
		expect(t, "after "+string(step.kind), side.State, step.want)
	}
	s.page.hear(event.Event{Kind: event.Edit, Files: []event.File{{Path: documentName}}})
	s.page.hear(event.Event{Kind: event.Saved})
	_, side = s.shown()
	expect(t, "after the agent's write is noticed late", side.State, finished)
	for _, e := range side.Entries {
		expect(t, e.Text, strings.Contains(e.Text+e.Kind, "private"), false)
	}
	for range maxEntries {
		s.page.hear(event.Event{Kind: event.TurnEnd})
	}
	_, side = s.shown()
	expect(t, "entries", len(side.Entries), maxEntries)
}
