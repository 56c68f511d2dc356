package runtime

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"time"

	"hypervigilant/internal/problem"
)

// allowedRoutes are all that a server may ask of Letta Cloud, apart from reading.
var allowedRoutes = []string{
	"POST /v1/agents/{$}", "POST /v1/agents/{id}/messages/cancel", "POST /v1/conversations/", "PATCH /v1/conversations/",
	"POST /v1/runs/{id}/stream", // goes on with an answer that broke off
}

// A gate stands between an owned server and Letta Cloud. Left to itself, the server tags each agent that it
// runs, may replace its prompt, gives it a memory file system, and clones that with the key in .git/config.
// Not all of that can be switched off. So the key stays here, and no change to an agent gets through.
type gate struct {
	url    string
	token  string // what the server has in place of the key
	server *http.Server
}

// CloudURL is where the Cloud backend's agents live.
func CloudURL() string { return cmp.Or(os.Getenv("LETTA_BASE_URL"), "https://api.letta.com") }

func openGate(ctx context.Context, key string) (*gate, error) {
	cloud, err := url.Parse(CloudURL())
	if err != nil || cloud.Host == "" {
		return nil, problem.Setup("Correct it, or unset it to use Letta Cloud.", "LETTA_BASE_URL is not a URL: %s", CloudURL())
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	g := &gate{url: "http://" + listener.Addr().String(), token: rand.Text()}
	g.server = &http.Server{Handler: g.admit(g.forward(cloud, key)), ReadHeaderTimeout: time.Minute}
	go func() { _ = g.server.Serve(listener) }() // it ends when it is closed
	return g, nil
}

func (g *gate) environment() []string {
	return []string{"LETTA_BASE_URL=" + g.url, "LETTA_MEMFS_BASE_URL=" + g.url, "LETTA_API_KEY=" + g.token}
}

func (g *gate) close() { _ = g.server.Close() }

func (g *gate) admit(forward http.Handler) http.Handler {
	refuse := func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusForbidden, "Hypervigilant does not pass this request on to Letta Cloud")
	}
	routes := http.NewServeMux()
	routes.HandleFunc("/", refuse)
	routes.HandleFunc("GET /v1/git/", refuse)
	routes.Handle("GET /v1/", forward)
	for _, route := range allowedRoutes {
		routes.Handle(route, forward)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+g.token)) == 1 {
			// Otherwise a quick answer closes the request's body under the proxy, which then drops the answer.
			_ = http.NewResponseController(w).EnableFullDuplex()
			routes.ServeHTTP(w, r)
			_ = r.Body.Close() // in that mode, net/http panics over a body that is left unread
		} else {
			refuse(w, r)
		}
	})
}

func (g *gate) forward(cloud *url.URL, key string) http.Handler {
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(cloud)
			r.Out.Header.Set("Authorization", "Bearer "+key)
		},
		ModifyResponse: func(r *http.Response) error {
			if path, inside := strings.CutPrefix(r.Header.Get("Location"), cloud.JoinPath("v1/").String()); inside {
				r.Header.Set("Location", g.url+"/v1/"+path)
			}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			answer(w, http.StatusBadGateway, "cannot reach "+cloud.Host+": "+err.Error())
		},
		ErrorLog:  log.New(io.Discard, "", 0), // the server sees a stream that breaks off, and reports it
		Transport: transport(),
	}
}

// transport trusts the certificates that the server itself would.
func transport() http.RoundTripper {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.HTTP2 = &http.HTTP2Config{SendPingTimeout: 30 * time.Second} // finds a connection that died while this machine slept
	if extra, err := os.ReadFile(os.Getenv("NODE_EXTRA_CA_CERTS")); err == nil {
		if roots, err := x509.SystemCertPool(); err == nil && roots.AppendCertsFromPEM(extra) {
			t.TLSClientConfig = &tls.Config{RootCAs: roots}
		}
	}
	return t
}

// answer words an error as Letta Cloud does.
func answer(w http.ResponseWriter, status int, detail string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]string{"detail": detail})
}
