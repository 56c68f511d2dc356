//go:build unix

package runtime

import (
	"bufio"
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"hypervigilant/internal/problem"
)

func TestGatePassesOnlyWhatATurnNeeds(t *testing.T) {
	cloud := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/base/v1/models" {
			http.Redirect(w, r, "https://"+r.Host+"/base/v1/models/", http.StatusTemporaryRedirect)
			return
		}
		_, _ = io.WriteString(w, r.Header.Get("Authorization"))
	}))
	defer cloud.Close()
	certificate := filepath.Join(t.TempDir(), "ca.pem")
	check(t, os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cloud.Certificate().Raw}), 0o600))
	t.Setenv("NODE_EXTRA_CA_CERTS", certificate)
	t.Setenv("LETTA_BASE_URL", cloud.URL+"/base/")
	t.Setenv("LETTA_MEMFS_BASE_URL", cloud.URL)
	g, err := openGate(t.Context(), "key")
	check(t, err)
	defer g.close()
	ask := func(route, token string) string {
		method, path, _ := strings.Cut(route, " ")
		request, err := http.NewRequestWithContext(t.Context(), method, g.url+path, nil)
		check(t, err)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		check(t, err)
		defer response.Body.Close()
		text, _ := io.ReadAll(response.Body)
		return string(text)
	}

	for route, passes := range map[string]bool{
		"GET /v1/agents/a": true, "GET /v1/models": true, "POST /v1/agents/": true, "POST /v1/agents/a/messages/cancel": true,
		"POST /v1/conversations/": true, "PATCH /v1/conversations/c": true, "POST /v1/conversations/c/messages": true,
		"PATCH /v1/agents/a": false, "DELETE /v1/agents/a": false, "POST /v1/agents/a/recompile": false,
		"PATCH /v1/blocks/b": false, "GET /v1/git/a/state.git/info/refs": false,
	} {
		if got := ask(route, g.token); (got == "Bearer key") != passes {
			t.Errorf("%s: %s", route, got)
		}
	}
	if got := ask("GET /v1/agents/a", "other"); got == "Bearer key" {
		t.Error("the key is lent without the token")
	}
	cloud.Close()
	if got := ask("GET /v1/agents/a", g.token); !strings.Contains(got, "cannot reach 127.0.0.1") {
		t.Errorf("in an outage: %s", got)
	}
}

func TestGateLetsAnAnswerOvertakeItsRequest(t *testing.T) {
	cloud := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).EnableFullDuplex()
		_ = http.NewResponseController(w).Flush()
		_, _ = io.Copy(w, r.Body)
	}))
	defer cloud.Close()
	t.Setenv("LETTA_BASE_URL", cloud.URL)
	t.Setenv("LETTA_MEMFS_BASE_URL", cloud.URL)
	g, err := openGate(t.Context(), "key")
	check(t, err)
	defer g.close()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	body, rest := io.Pipe()
	context.AfterFunc(ctx, func() { _ = rest.Close() })
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, g.url+"/v1/conversations/c/messages", io.MultiReader(strings.NewReader("first "), body))
	check(t, err)
	request.Header.Set("Authorization", "Bearer "+g.token)
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	defer response.Body.Close()
	_, _ = io.WriteString(rest, "last")
	_ = rest.Close()
	if text, err := io.ReadAll(response.Body); string(text) != "first last" {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestGateKeepsAConnectionWhoseRequestWasNotRead(t *testing.T) {
	cloud := httptest.NewServer(nil)
	cloud.Close()
	t.Setenv("LETTA_BASE_URL", cloud.URL)
	t.Setenv("LETTA_MEMFS_BASE_URL", cloud.URL)
	g, err := openGate(t.Context(), "key")
	check(t, err)
	defer g.close()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(g.url, "http://"))
	check(t, err)
	defer conn.Close()
	answers := bufio.NewReader(conn)
	// The gate refuses the first of these, and cannot pass on the second.
	for _, route := range slices.Repeat([]string{"PATCH /v1/agents/a", "POST /v1/conversations/"}, 20) {
		_, err := fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: gate\r\nAuthorization: Bearer %s\r\nContent-Length: 2\r\n\r\n{}", route, g.token)
		check(t, err)
		response, err := http.ReadResponse(answers, nil)
		check(t, err)
		check(t, response.Body.Close())
	}
}

func TestGateNamesABadAddress(t *testing.T) {
	t.Setenv("LETTA_BASE_URL", "127.0.0.1")
	if _, err := openGate(t.Context(), "key"); !problem.IsSetup(err) {
		t.Errorf("got %v", err)
	}
}
