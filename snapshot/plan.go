package snapshot

import (
	"maps"
	"path/filepath"
	"slices"
)

// depth is how closely a visit looks at its files.
type depth uint8

const (
	byMetadata depth = iota
	byOpening        // a network drive gives fresh metadata for a file that is opened
	byContent
)

// folderCheck is what a visit does about the folder itself.
type folderCheck uint8

const (
	leaveFolder   folderCheck = iota
	listIfChanged             // and then check all its files, since one may have been replaced
	listAlways
)

// visit is one goroutine's piece of work: a folder, some of its files, or both.
type visit struct {
	folder *folder
	files  []*file
	check  folderCheck
	depth  depth
}

// plan lists the visits that cover the tree. It is never modified, so passes share it without a lock.
type plan struct {
	everything []visit // in a fixed order, so that no file waits longer than one period
	folders    []visit
	files      int
	ruleFiles  []string // locations of the files that say what is closed
}

func (t *Tree) currentPlan() *plan {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.plan == nil {
		t.plan = &plan{}
		t.addToPlan(t.root)
	}
	return t.plan
}

// addToPlan needs mu.
func (t *Tree) addToPlan(d *folder) {
	t.plan.files += len(d.files)
	if !d.open() {
		return
	}
	// A network drive's folder times prove nothing, and its listing brings the files' metadata in one trip.
	check := listIfChanged
	if t.opts.Network {
		check = listAlways
	}
	t.plan.everything = t.appendVisits(t.plan.everything, visit{folder: d, files: d.fileList(), check: check})
	t.plan.folders = append(t.plan.folders, visit{folder: d, check: listIfChanged})
	for _, name := range d.marks.RuleFiles() {
		t.plan.ruleFiles = append(t.plan.ruleFiles, filepath.Join(d.location, name))
	}
	if len(d.folders) > 0 {
		for _, name := range slices.Sorted(maps.Keys(d.folders)) {
			t.addToPlan(d.folders[name])
		}
	}
}

// appendVisits cuts v into visits of a bounded size. The first checks the folder.
func (t *Tree) appendVisits(visits []visit, v visit) []visit {
	for rest := v.files; len(rest) > 0 || v.check != leaveFolder; v.check = leaveFolder {
		n := min(len(rest), t.tuning.visitSize)
		v.files, rest = rest[:n], rest[n:]
		visits = append(visits, v)
	}
	return visits
}

// visitsTo groups files by folder.
func (t *Tree) visitsTo(files []*file, depth depth) (visits []visit) {
	byFolder := map[*folder][]*file{}
	for _, f := range files {
		byFolder[f.folder] = append(byFolder[f.folder], f)
	}
	for d, files := range byFolder {
		visits = t.appendVisits(visits, visit{folder: d, files: files, depth: depth})
	}
	return visits
}

// thorough copies visits so that they list their folders, whatever the times say.
func thorough(visits []visit, depth depth) []visit {
	visits = slices.Clone(visits)
	for i := range visits {
		visits[i].depth = depth
		if visits[i].check != leaveFolder {
			visits[i].check = listAlways
		}
	}
	return visits
}
