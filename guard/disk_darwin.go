package guard

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

const (
	exchangeFlag  = unix.RENAME_SWAP
	exclusiveFlag = unix.RENAME_EXCL
)

func renameWithFlag(dir int, from, to string, flag uint32) error {
	return unix.RenameatxNp(dir, from, dir, to, flag)
}

// lease has no counterpart on macOS.
func lease(*os.File) (release func() (wanted bool), err error) { return nil, errors.ErrUnsupported }

// refresh has none either.
func refresh(int) error { return nil }
