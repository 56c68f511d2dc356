package store

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// TempPrefix starts the name of a file that is about to replace another.
const TempPrefix = ".hypervigilant-tmp-"

// Replace writes a file so that readers, kills and power cuts find the old content or the new, whole.
func Replace(path string, content io.Reader, mode fs.FileMode) error {
	temp, err := os.CreateTemp(filepath.Dir(path), TempPrefix+"*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = io.Copy(temp, content)
	_ = temp.Chmod(mode) // some network drives have no modes
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}
