package engine

import (
	"maps"
	"slices"

	"hypervigilant/internal/change"
	"hypervigilant/internal/event"
	"hypervigilant/internal/store"
)

// inspectOutbox also counts the saves in the outbox among the undelivered files.
func (p *parts) inspectOutbox(s *Status) error {
	jobs, err := p.store.Jobs()
	if err != nil {
		return err
	}
	pending := undelivered{}
	for _, job := range jobs {
		files, err := p.store.JobFiles(job.ID)
		if err != nil {
			return err
		}
		s.Waiting = append(s.Waiting, Waiting{Route: job.Route, Trigger: job.Trigger, Commit: job.Commit, Files: len(files), Reason: job.Problem})
		if job.Trigger == store.Save || job.Trigger == store.Scan {
			pending.addFiles(files)
		}
	}
	pending.add(change.Add, s.Files.New...)
	pending.add(change.Edit, s.Files.Changed...)
	pending.add(change.Delete, s.Files.Deleted...)
	s.Files.New, s.Files.Changed, s.Files.Deleted = pending.list(change.Add), pending.list(change.Edit), pending.list(change.Delete)
	return nil
}

// undelivered is what happened to each path since all its routes last heard of it.
type undelivered map[string]change.Event

func (u undelivered) addFiles(files []event.File) {
	for _, f := range files {
		if f.Event == change.Rename {
			u.add(change.Delete, f.OldPath)
			f.Event = change.Add
		}
		u.add(f.Event, f.Path)
	}
}

func (u undelivered) add(e change.Event, paths ...string) {
	for _, path := range paths {
		if u[path] != change.Add || e == change.Delete {
			u[path] = e
		}
	}
}

func (u undelivered) list(e change.Event) []string {
	paths := slices.DeleteFunc(slices.AppendSeq([]string{}, maps.Keys(u)), func(path string) bool { return u[path] != e })
	slices.Sort(paths)
	return paths
}
