package guard

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

const (
	exchangeFlag  = unix.RENAME_EXCHANGE
	exclusiveFlag = unix.RENAME_NOREPLACE
)

func renameWithFlag(dir int, from, to string, flag uint32) error {
	return unix.Renameat2(dir, from, dir, to, uint(flag))
}

// lease makes programs that open file for writing wait until release, which
// reports whether any did. It fails when one has the file open already.
func lease(file *os.File) (release func() (wanted bool), err error) {
	_, err = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	if errors.Is(err, unix.EAGAIN) {
		return nil, errBusy
	} else if err != nil {
		return nil, errors.ErrUnsupported // another user's file, or a drive without leases
	}
	return func() bool {
		held, _ := unix.FcntlInt(file.Fd(), unix.F_GETLEASE, 0)
		_, _ = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_UNLCK)
		return held != unix.F_RDLCK
	}, nil
}

// refresh makes a network drive ask for a file's size. With the cached one, a save from its far side is read cut short.
func refresh(fd int) error {
	var info unix.Statx_t
	return unix.Statx(fd, "", unix.AT_EMPTY_PATH|unix.AT_STATX_FORCE_SYNC, unix.STATX_SIZE, &info)
}
