//go:build unix

package store

import (
	"os"
	"path/filepath"
	"testing"
)

// A UNC path starts with two slashes. Here it leads to the same place as with one.
func TestAPathWithTwoSlashesNamesNoHost(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "a #?%.db")
	s, err := connect(dir, uriOf("/"+filepath.ToSlash(file)))
	if err != nil {
		t.Fatal(err)
	}
	defer s.db.Close()
	if _, err := s.db.Exec("CREATE TABLE t (c)"); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(file); err != nil {
		t.Error(err)
	}
}
