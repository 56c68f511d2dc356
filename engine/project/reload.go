package project

import (
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"sync"
	"time"

	"hypervigilant/internal/config"
)

// coarsestTick is how long a file can go on changing without its time showing it.
const coarsestTick = 2 * time.Second

// inputs remembers how the files that a Project was read from looked.
type inputs struct {
	sync.Mutex
	stats   []fs.FileInfo // nil for a file that is missing
	since   time.Time     // when they first looked like this
	current bool          // they were read a tick after that, and gave the same Project
}

// Reload returns the project to run under now. That is p itself when nothing has changed, which costs a few stats.
//
// It fails while the configuration is invalid or the credential is gone, and while a pinned key is neither as in p nor as trusted.
// The result selects no more than p, unless the person has run `trust` since; Withheld then says what is left out.
func (p *Project) Reload() (*Project, error) {
	if p.inputs == nil { // it was not read from files
		return p, nil
	}
	p.inputs.Lock()
	defer p.inputs.Unlock()
	if stats := p.statInputs(); !slices.EqualFunc(stats, p.inputs.stats, looksAlike) {
		p.inputs.stats, p.inputs.since, p.inputs.current = stats, time.Now(), false
	} else if p.inputs.current {
		return p, nil
	}
	tickPassed := time.Since(p.inputs.since) > coarsestTick
	next, err := p.reread()
	if err != nil {
		return nil, err
	}
	// New trust counts only where it changes something, since a new project aborts the turns of the old one.
	if next.credential != p.credential || next.Withheld != p.Withheld ||
		!maps.Equal(next.acceptanceOf(next.Config).Commands, p.acceptanceOf(p.Config).Commands) || !reflect.DeepEqual(next.Config, p.Config) {
		return next, nil
	}
	p.inputs.current = tickPassed
	return p, nil
}

func (p *Project) statInputs() (stats []fs.FileInfo) {
	files := append(config.CredentialFiles(p.Root), p.Config.File, p.inRoot(config.FileName), p.ownFile(personalFile), p.ownFile(trustFile))
	for _, file := range slices.Compact(files) {
		info, _ := os.Stat(file)
		stats = append(stats, info)
	}
	return stats
}

func looksAlike(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}

func (p *Project) reread() (*Project, error) {
	if _, err := Root(p.Root); err != nil {
		return nil, err
	}
	file, err := config.Read(p.Root, p.configFile)
	if err != nil {
		return nil, err
	}
	next := *p
	next.inputs = new(inputs)
	if err := next.configure(file); err != nil {
		return nil, err
	}
	pins := next.Config.Pins()
	changed := slices.DeleteFunc(p.Config.Pins().Differing(pins), func(key string) bool {
		return next.trusted != nil && next.trusted.Pins[key] == pins[key]
	})
	if len(changed) > 0 {
		p.noteRunning()
		return nil, changedKeys(changed)
	}
	// `git stash --all` takes a .env away for a while, which must not end a watcher.
	if _, err := next.Config.Credential(p.Root); err != nil && p.credential != "" {
		return nil, err
	}
	if next.Config.StateDir != p.Config.StateDir {
		if err := next.findState(file); err != nil {
			return nil, err
		}
	}
	// Trust from before p began says nothing about a selection that the person has narrowed since.
	if next.trusted != nil && (p.trusted == nil || next.trusted.Time != p.trusted.Time) {
		return &next, next.narrowToTrusted()
	}
	err = next.narrowTo(p.Config)
	if next.Withheld != "" && next.Withheld != p.Withheld {
		p.noteRunning()
	}
	return &next, err
}

// noteRunning lets `trust` show the old values. If it fails, `trust` shows every value that is not the default.
func (p *Project) noteRunning() {
	now := p.acceptanceOf(p.Config)
	now.Time = 0
	if also := p.Config.Include.Also(); len(also) > 0 {
		now.Include = also[len(also)-1] // p is waiting for its own include already
	}
	if before, _ := readAcceptance(p.ownFile(runningFile)); !reflect.DeepEqual(before, now) {
		_ = writeJSON(p.ownFile(runningFile), now)
	}
}
