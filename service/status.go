package service

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"hypervigilant/internal/clock"
	"hypervigilant/internal/store"
)

// State says what the service does with a project.
type State string

// The states of a project.
const (
	Off      State = "off"      // no service is running
	Starting State = "starting" // its folder is being read
	Watching State = "watching"
	Waiting  State = "waiting" // it is watched, but delivery waits
	Stopped  State = "stopped" // it is not watched, and is tried again
)

// statusCheck is how often a command looks whether the service has followed it.
const statusCheck = 20 * time.Millisecond

// Project is an entry, and how it fares.
type Project struct {
	Entry
	Name    string `json:"name"`
	State   State  `json:"state"`
	Trouble string `json:"trouble,omitempty"` // why it is waiting or stopped
	Cure    string `json:"cure,omitempty"`
}

func (p Project) isWatched() bool { return p.State == Watching || p.State == Waiting }

// Status is what `service list` shows.
type Status struct {
	Running  bool      `json:"running"`
	PID      int       `json:"pid,omitempty"`
	Projects []Project `json:"projects"`
}

// storedStatus keeps the inbox's secret out of what is listed.
type storedStatus struct {
	Status
	Inbox string `json:"inbox"`
}

func (s Status) find(entry Entry) (Project, bool) {
	if i := slices.IndexFunc(s.Projects, func(p Project) bool { return p.Entry == entry }); i >= 0 {
		return s.Projects[i], true
	}
	state := Off
	if s.Running {
		state = Starting
	}
	return Project{Entry: entry, Name: filepath.Base(entry.Root), State: state}, false
}

// List shows every project that has been added. It touches none of their folders.
func List() (Status, error) {
	dir, err := Dir()
	if err != nil {
		return Status{}, err
	}
	entries, err := readProjects(dir)
	status := readStatus(dir).Status
	projects := make([]Project, len(entries))
	for i, entry := range entries {
		projects[i], _ = status.find(entry)
	}
	status.Projects = projects
	return status, err
}

// readStatus is what the running service last wrote.
func readStatus(dir string) (status storedStatus) {
	if status.Running = store.IsLocked(dir, runLock); status.Running {
		_ = readJSON(filepath.Join(dir, statusFile), &status) // its projects then show as starting
	}
	return status
}

// awaitStatus gives a running service some time to bring an entry to where done wants it.
func awaitStatus(ctx context.Context, dir string, entry Entry, done func(now Project, listed bool) bool) (Project, error) {
	for since := time.Now(); ; {
		status := readStatus(dir)
		now, listed := status.find(entry)
		if !status.Running || done(now, listed) || time.Since(since) > startPatience {
			return now, nil
		}
		if err := clock.Sleep(ctx, time.Now().Add(statusCheck), nil); err != nil {
			return now, err
		}
	}
}
