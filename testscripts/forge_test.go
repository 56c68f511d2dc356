package testscripts

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
)

func init() { commands["forge"] = forge }

// forge stands in for as much of GitHub's and GitLab's API as reviewdog uses. It serves one pull request,
// whose diff is the last stdout, and appends what is posted to $HOME/posted.
func forge(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 1, "forge BASE_COMMIT")
	diff := w.ReadFile("stdout")
	posted, err := os.OpenFile(filepath.Join(w.home, "posted"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	w.Check(err)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		answer := fmt.Sprintf(`{"html_url":"https://forge.invalid/o/r","target_project_id":1,"target_branch":"main","commit":{"id":%q}}`, args[0])
		switch {
		case r.Method == http.MethodPost:
			body, _ := io.ReadAll(r.Body)
			fmt.Fprintf(posted, "%s %s\n", r.URL.Path, strings.TrimSpace(string(body)))
		case strings.HasSuffix(r.Header.Get("Accept"), "diff"):
			answer = diff
		case strings.HasSuffix(r.URL.Path, "/comments"), strings.HasSuffix(r.URL.Path, "/discussions"):
			answer = "[]"
		}
		fmt.Fprint(out, answer)
	}))
	w.Defer(func() {
		server.Close()
		_ = posted.Close()
	})
	w.Setenv("FORGE_URL", server.URL)
}
