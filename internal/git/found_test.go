package git

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestFindSeesRepositoriesComeAndGo(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	inner := filepath.Join(top, "inner")
	for _, want := range []string{top, inner} {
		if _, err := Run(t.Context(), top, "init", "-q", want); err != nil {
			t.Fatal(err)
		}
		if err := os.MkdirAll(inner, 0o700); err != nil {
			t.Fatal(err)
		}
		for range 2 {
			if repo, err := Find(inner); err != nil || repo.Top != want {
				t.Fatalf("found %v, %v; want %s", repo, err, want)
			}
		}
	}
	if err := errors.Join(os.RemoveAll(filepath.Join(inner, ".git")), os.RemoveAll(filepath.Join(top, ".git"))); err != nil {
		t.Fatal(err)
	}
	if repo, err := Find(inner); err == nil && (repo.Top == top || repo.Top == inner) {
		t.Fatalf("found %v, which is gone", repo)
	}
}
