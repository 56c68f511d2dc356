package snapshot

import "math"

// visit compares metadata, which is all that happens in a quiet tree, and examines what differs.
func (p *pass) visit(v visit) {
	d := v.folder
	p.mu.Lock()
	// Only a visit that checks the folder finds out whether its fault is over.
	proceed := d.reachable() && (d.fault == "" || v.check != leaveFolder)
	p.mu.Unlock()
	if !proceed {
		return
	}
	list := v.check == listAlways || v.check == listIfChanged && p.folderChanged(d)
	if list && !p.listFolder(d, v.check == listIfChanged) {
		return
	}
	if suspects := p.suspects(v, list); len(suspects) > 0 {
		p.readFiles(d, suspects, v.depth == byContent)
	}
}

func (p *pass) folderChanged(d *folder) bool {
	i, err := anywhere.stat(d.location)
	return err != nil || i.folderStamp(p.opts.Network) != d.stamp.Load()
}

// suspects picks the files to read. It opens the folder by its whole path, which is quick
// but may lead through a link or into an empty mount point. So it only suspects, and changes no state.
func (p *pass) suspects(v visit, justListed bool) (suspects []*file) {
	if len(v.files) == 0 || v.depth == byContent {
		return v.files
	}
	h, err := anywhere.openFolder(v.folder.location)
	if err != nil {
		return v.files
	}
	defer h.close()
	h.cached = justListed
	newest, newestTime := v.files[0], int64(math.MinInt64)
	for _, f := range v.files {
		if f.idle.Load() {
			continue
		}
		i, err := metadata(h, f.name(), v.depth)
		if err != nil || i.stamp(p.opts.Network) != f.stamp.Load() {
			suspects = append(suspects, f)
		}
		p.checkReader(f, &i)
		if i.mtime > newestTime {
			newest, newestTime = f, i.mtime
		}
	}
	if p.newest != nil {
		p.locked(func() { p.newest[newest] = newestTime })
	}
	return suspects
}

func metadata(h handle, name string, depth depth) (info, error) {
	if depth == byMetadata {
		return h.stat(name)
	}
	f, err := h.openFile(name)
	if err != nil {
		return info{}, err
	}
	defer f.close()
	f.closeAtOnce()
	return f.stat()
}
