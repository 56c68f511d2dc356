package inbox

import (
	"crypto/rand"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"hypervigilant/internal/problem"
	"hypervigilant/internal/webpage"
)

func TestOnlyThePageItselfGetsIn(t *testing.T) {
	f := offline(t)
	address, _ := serve(t, t.TempDir(), f.Project)
	own := must(url.Parse(address))
	origin := "http://" + own.Host
	for _, c := range []struct{ name, address, header, value, says string }{
		{"no secret", origin + "/", "", "", "Run `hypervigilant inbox`"},
		{"a wrong secret", origin + "/" + rand.Text() + "/", "", "", "wrong or out of date"},
		{"the start of the secret", address[:len(address)-2] + "/", "", "", "wrong or out of date"},
		{"a foreign host", address, "Host", "example.com:" + own.Port(), "only as 127.0.0.1"},
		{"a host that starts like ours", address, "Host", "localhost.example.com", "only as 127.0.0.1"},
		{"a foreign origin", address, "Origin", "http://example.com", "only its own page"},
		{"another port's origin", address, "Origin", "http://127.0.0.1:1", "only its own page"},
		{"a sandbox's origin", address, "Origin", "null", "only its own page"},
	} {
		requests := []*http.Request{f.form(c.address+"do/teach", "text", "Planted."), f.form(c.address + ".page/ticket")}
		for _, path := range []string{"", "lessons", ".page/live", ".page/live.js", "web/inbox.js"} {
			requests = append(requests, must(http.NewRequest(http.MethodGet, c.address+path, nil)))
		}
		for _, r := range requests {
			if c.header == "Host" {
				r.Host = c.value
			} else if c.header != "" {
				r.Header.Set(c.header, c.value)
			}
			if status, _, body := fetch(r); status != http.StatusForbidden || !strings.Contains(body, c.says) {
				t.Errorf("%s: %s gives %d %s", c.name, r.URL, status, body)
			}
		}
	}
	crossSite := f.form(address+"do/teach", "text", "Planted.")
	crossSite.Header.Set("Sec-Fetch-Site", "cross-site")
	if status, _, _ := fetch(crossSite); status != http.StatusForbidden {
		t.Errorf("a form from another site gives %d", status)
	}
	holds(t, f.post(address+"do/teach", "text", "Taught."), "Lesson added")
	_, header, body := fetch(must(http.NewRequest(http.MethodGet, address+"lessons", nil)))
	holds(t, body, "Taught.", "!Planted.")
	holds(t, header.Get("Content-Security-Policy"), "default-src 'none'", "!unsafe", "!*")
}

func TestTheAddressOutlastsARestartUnlessItsPortIsTaken(t *testing.T) {
	dir := t.TempDir()
	first, stop := serve(t, dir)
	stop()
	if again, _ := serve(t, dir); again != first {
		t.Errorf("%s became %s", first, again)
	}
	was := must(url.Parse(first))
	_, err := Listen(Options{Dir: dir, Port: must(net.ResolveTCPAddr("tcp", was.Host)).Port})
	if !problem.IsSetup(err) {
		t.Fatalf("a taken port gives %v", err)
	}
	holds(t, problem.Lines(err), "cannot have port "+was.Port(), "--port")
	moved, _ := serve(t, dir)
	holds(t, moved, "http://127.0.0.1:", "!"+was.Path)
	holds(t, get(moved), "No projects yet")
}

func TestATicketWorksOnce(t *testing.T) {
	address, _ := serve(t, t.TempDir())
	ticket := must(webpage.Ticket(t.Context(), address))
	holds(t, ticket, "!"+must(url.Parse(address)).Path)
	holds(t, get(ticket), "No projects yet")
	holds(t, get(ticket), "wrong or out of date")
}

func TestTheSocketTellsOfAnotherCommandsChange(t *testing.T) {
	f := offline(t, "a.md", "One.\n")
	id := f.report(report{"a.md", 1, "error", "Unclear.", ""})
	address, _ := serve(t, t.TempDir(), f.Project)
	socket, _, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(address, "http")+".page/live", nil) //nolint:bodyclose // the socket owns it
	f.Must(err)
	defer func() { _ = socket.Close() }()
	for range 5 { // more than the three messages that its start can bring
		must(f.Engine.Dismiss(t.Context(), []string{id}, "", ""))
		must(f.Engine.Reopen(t.Context(), []string{id}, ""))
		f.Must(socket.SetReadDeadline(time.Now().Add(2 * time.Minute)))
		for message := []byte(nil); string(message) != "changed"; {
			_, message, err = socket.ReadMessage()
			f.Must(err)
		}
	}
}
