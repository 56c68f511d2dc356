package webpage

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

// contentPolicy lets the page load its own files and talk to its own server, and nothing else.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// ticketLife is how long a browser may take to start.
const ticketLife = time.Minute

// guard lets in only requests for this host, from this page, with the secret. It takes the secret off their path.
func (s *Server) guard(next http.Handler) http.Handler {
	prefix := "/" + s.address.Secret
	inside := http.NewCrossOriginProtection().Handler(http.StripPrefix(prefix, next))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		given, _, isBelow := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		isSecret := subtle.ConstantTimeCompare([]byte(given), []byte(s.address.Secret)) == 1
		switch origin := r.Header.Get("Origin"); {
		case !isLoopbackName(r.Host):
			http.Error(w, "This page answers only as 127.0.0.1 or localhost.", http.StatusForbidden)
		case origin != "" && origin != "http://"+r.Host:
			http.Error(w, "This server answers only its own page.", http.StatusForbidden)
		case isSecret && isBelow:
			inside.ServeHTTP(w, r)
		case isSecret || s.redeem(given):
			http.Redirect(w, r, prefix+"/", http.StatusSeeOther)
		default:
			http.Error(w, "The secret in this address is missing, wrong or out of date.\n"+s.opts.Cure, http.StatusForbidden)
		}
	})
}

// isLoopbackName takes any port, for a tunnel. Another name may be a site's that now points here.
func isLoopbackName(host string) bool {
	name, _, _ := strings.Cut(host, ":")
	return name == "127.0.0.1" || name == "localhost"
}

func (s *Server) issueTicket(w http.ResponseWriter, r *http.Request) {
	ticket := rand.Text()
	s.tickets.Store(ticket, time.Now().Add(ticketLife))
	_, _ = fmt.Fprintf(w, "http://%s/%s", r.Host, ticket)
}

func (s *Server) redeem(ticket string) bool {
	expiry, issued := s.tickets.LoadAndDelete(ticket)
	return issued && time.Now().Before(expiry.(time.Time))
}

// Ticket returns an address that leads to the page at url, once and for a minute.
// It is what a browser is started with, since other users can read a command line.
func Ticket(ctx context.Context, url string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url+".page/ticket", nil)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("the page answers %s", response.Status)
	}
	return string(text), err
}
