package snapshot

import (
	"errors"
	"io/fs"
	"syscall"
)

var (
	errUnmounted = errors.New("its drive is not mounted")
	errNowLink   = errors.New("it has become a link")
)

// enter opens a folder one name at a time, following no link and making sure
// that each drive on the way is mounted. When it fails, it has dealt with the cause.
func (p *pass) enter(d *folder) (h handle, ok bool) {
	var err error
	began := p.tickets.Load()
	if d.parent == nil {
		h, err = anywhere.openFolder(d.location)
	} else {
		parent, ok := p.enter(d.parent)
		if !ok {
			return h, false
		}
		h, err = parent.openFolder(d.name())
		parent.close()
	}
	if err != nil {
		p.cannotEnter(d, err)
		return h, false
	}
	if err := p.checkMounted(d, h); err != nil {
		h.close()
		p.locked(func() {
			if d.entered <= began {
				p.setFault(d, err)
			}
		})
		return h, false
	}
	return h, true
}

// cannotEnter leaves it to the parent's listing to say that a folder is gone.
// Any other failure is recorded for the topmost folder that fails, so that a drive is named once.
func (p *pass) cannotEnter(d *folder, err error) {
	for d.parent != nil && !isMissing(err) {
		_, above := anywhere.stat(d.parent.location + "/.") // the dot needs permission to enter
		if above != nil {
			d, err = d.parent, above
			continue
		}
		h, ok := p.enter(d.parent) // an unmount aborts the calls that are under way
		if !ok {
			return
		}
		h.close()
		break
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	// NFS calls a folder stale that the far side has removed or replaced.
	if d.parent != nil && (isMissing(err) || !d.mount && errors.Is(err, syscall.ESTALE)) {
		p.listAgain(d.parent)
	} else {
		p.setFault(d, err)
	}
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP)
}

// checkMounted fails for the bare mount point of a drive. A folder that holds
// most of what the drive held is the same data, moved to the disk below.
func (p *pass) checkMounted(d *folder, h handle) error {
	var expected bool
	p.locked(func() { expected = d.mount })
	if !expected {
		return nil
	}
	if _, mounted, err := describe(h); err != nil || mounted {
		return err
	}
	entries, err := h.list()
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	found := 0
	for _, e := range entries {
		if d.files[e.Name()] != nil || d.folders[e.Name()] != nil {
			found++
		}
	}
	if known := len(d.files) + len(d.folders); known > 0 && found <= known/2 {
		return errUnmounted
	}
	p.setMount(d, false)
	return nil
}

// describe returns an open folder's metadata, and whether a drive is mounted on it.
func describe(h handle) (self info, mounted bool, err error) {
	if self, err = h.stat("."); err != nil {
		return self, false, err
	}
	h.cached = true
	above, err := h.stat("..")
	return self, self.mountRoot || err == nil && above.device != self.device, nil
}

// setMount needs mu.
func (t *Tree) setMount(d *folder, mount bool) {
	if d.mount != mount {
		d.mount = mount
		t.unsaved.note(folderKey(d))
	}
}
