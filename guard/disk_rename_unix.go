//go:build linux || darwin

package guard

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/unix"

	"hypervigilant/internal/drive"
)

// Tests replace these, to make a local disk lack what a network drive lacks.
var (
	flaggedRename = renameWithFlag
	link          = unix.Linkat
)

// sync makes the folder's renames survive a power cut. Many network drives cannot, and leave it to their server.
func (d *diskFolder) sync() { _ = d.file.Sync() }

// renameInto moves a file to a name that is free.
func (d *diskFolder) renameInto(from string, target *diskFolder, to string) error {
	return unix.Renameat(d.fd, from, target.fd, to)
}

// exchange swaps two files atomically, or fails with errors.ErrUnsupported.
func (d *diskFolder) exchange(a, b string) error { return d.renameIf(a, b, exchangeFlag) }

// renameExclusive fails with fs.ErrExist rather than replace a file, or with errors.ErrUnsupported. Looking
// first would leave an instant for a save, and would trust a cache. So it is the drive that refuses a taken name.
func (d *diskFolder) renameExclusive(from, to string) error {
	if err := d.renameIf(from, to, exclusiveFlag); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	switch {
	case link(d.fd, from, d.fd, to, 0) == nil:
		checkpoint("linked")
		_ = d.remove(from) // a spare name loses nothing
		return nil
	case d.exists(to): // SFTP has no error of its own for this
		return fs.ErrExist
	}
	return errors.ErrUnsupported
}

func (d *diskFolder) renameIf(from, to string, flag uint32) error {
	// The SMB client takes the flag for a free name, but only looks first, and then tells the server to replace.
	if d.client() == drive.SMB {
		return errors.ErrUnsupported
	}
	err := flaggedRename(d.fd, from, to, flag)
	if errors.Is(err, unix.EINVAL) {
		return errors.ErrUnsupported
	}
	return err
}
