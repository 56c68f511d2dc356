package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"time"

	"hypervigilant/internal/change"
)

// midWriteTries is how often a file that is being written is read before it is left to the next visit.
const midWriteTries = 3

// look is one examination of a file.
type look struct {
	file    *file
	ticket  uint64
	started time.Time
	info    info
	version *change.Version
}

// readFiles brings what is seen of these files up to date. Unless forced, it trusts an unchanged stamp.
func (p *pass) readFiles(d *folder, files []*file, force bool) {
	h, ok := p.enter(d)
	if !ok {
		return
	}
	defer h.close()
	h.cached = true // the stamp is checked again on the open file
	buffer, _ := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	r := p.newReader(h, buffer)
	for _, f := range files {
		if p.ctx.Err() != nil {
			return
		}
		err := errMidWrite
		for try := 0; try < midWriteTries && errors.Is(err, errMidWrite); try++ {
			err = p.examine(r, f, force)
			force = force || err != nil
		}
		if errors.Is(err, errMidWrite) {
			p.locked(func() { p.tryLater(f) })
		}
		p.progress.Add(1)
		if err := p.saveIfFull(); err != nil {
			p.locked(func() { p.err = err })
			return
		}
	}
}

// examine fails only for a file that is being written.
func (p *pass) examine(r reader, f *file, force bool) error {
	if f.idle.Load() {
		return nil
	}
	l := &look{file: f, ticket: p.tickets.Add(1), started: time.Now()}
	var err error
	if l.info, err = r.stat(f.name()); err == nil && l.info.kind.IsDir() {
		err = fs.ErrNotExist
	} else if err == nil {
		if !force && l.info.stamp(p.opts.Network) == f.stamp.Load() || p.followSecret(l) || p.followLink(l) {
			return nil
		}
		if reason := p.refusal(&l.info); reason != "" {
			p.apply(l, func() { p.skip(l, reason) })
			return nil
		}
		l.version, err = r.readVersion(f.name(), &l.info, p.opts.Network)
	}
	switch {
	case err == nil:
		p.collect(l)
		baseline := p.baselineText(l)
		p.apply(l, func() { p.see(l, baseline) })
	case errors.Is(err, errMidWrite):
		return err
	case isMissing(err) || p.wasReplaced(r, f, err):
		p.locked(func() { p.listAgain(f.folder) })
	case p.folderFailed(f.folder, r.handle):
	default:
		p.apply(l, func() { p.cannotRead(l, err) })
	}
	return nil
}

// wasReplaced reports a name that still leads to a file which the far side has replaced. A listing mends that.
// SMB calls it an invalid argument while the old file is open, so that counts for a name which has worked before.
func (p *pass) wasReplaced(r reader, f *file, err error) (replaced bool) {
	if r.uncached && errors.Is(err, syscall.EINVAL) {
		p.locked(func() { replaced = f.seen.exists })
	}
	return replaced || errors.Is(err, syscall.ESTALE)
}

// followLink reports whether the file came into the tree as a link to a folder. It stays only while it is a link.
func (p *pass) followLink(l *look) (linked bool) {
	f := l.file
	p.locked(func() { linked = f.linkedFolder })
	if !linked {
		return false
	}
	p.apply(l, func() {
		if l.info.kind == fs.ModeSymlink {
			p.skip(l, "symbolic link to a folder, whose files are not watched")
		} else {
			p.removeFile(f)
		}
	})
	return true
}

// collect keeps a version for the caller, even if a later look overtakes this one.
func (p *pass) collect(l *look) {
	if p.versions == nil {
		return
	}
	if !l.version.Binary {
		l.version.Text = append([]byte{}, l.version.Text...)
	}
	p.locked(func() { p.versions[l.file] = l.version })
}

// refusal says why a file is not to be read, or is "".
func (t *Tree) refusal(i *info) string {
	switch {
	case i.kind == fs.ModeSymlink:
		return "symbolic link"
	case !i.kind.IsRegular():
		return "not a regular file"
	case i.size > t.opts.MaxFileSize:
		return fmt.Sprintf("larger than max_file_size_bytes (%d)", t.opts.MaxFileSize)
	}
	return ""
}

// folderFailed reports whether the whole folder is out of reach, so that it is named instead of each file.
func (p *pass) folderFailed(d *folder, h handle) bool {
	h.cached = false
	_, err := h.stat(".")
	if err != nil {
		p.cannotEnter(d, err)
	}
	return err != nil
}
