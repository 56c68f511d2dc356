package guard

import (
	"bytes"
	"context"
	"io/fs"
)

// Open makes a view an fs.FS of regular files, for tools outside this package.
func (v *view) Open(name string) (fs.File, error) {
	if !fs.ValidPath(name) {
		return nil, about(name, errOutside)
	}
	at, err := v.locate(context.Background(), name)
	if err != nil {
		return nil, err
	}
	defer at.dir.close()
	data, err := at.read(maxFile)
	if err != nil {
		return nil, err
	}
	info, err := at.entry.Info()
	if err != nil {
		return nil, about(name, err)
	}
	return openFile{bytes.NewReader(data), info}, nil
}

type openFile struct {
	*bytes.Reader
	info fs.FileInfo
}

func (f openFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (openFile) Close() error                 { return nil }
