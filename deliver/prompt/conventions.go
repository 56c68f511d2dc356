package prompt

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"hypervigilant/internal/change"
	"hypervigilant/internal/display"
	"hypervigilant/internal/selection"
)

const (
	// maxConventions is for all the conventions of one message. One file may take half.
	maxConventions = 16 << 10
	// MaxConventionFile is that half.
	MaxConventionFile = maxConventions / 2
	// maxFolders is how many folders are looked into, the outermost first.
	maxFolders = 300
	// lookUps is how many files are asked for at once, since each is a round trip on a network drive.
	lookUps = 16
)

type convention struct{ folder, path, text string }

// conventions has a part for each file that might hold some, whether or not it is there.
func (w *Writer) conventions(ctx context.Context, changes []change.Change) (parts []part) {
	limit := maxConventions
	if w.Window > 0 {
		limit = min(limit, w.Window/8*BytesPerToken)
	}
	room, given := limit, map[convention]bool{}
	for _, c := range w.readConventions(ctx, foldersAbove(changes)) {
		p := part{name: c.path, bearsOn: c.bearsOn}
		text := display.Clip(strings.TrimSpace(c.text), limit/2-len(display.CutMark))
		switch same := (convention{folder: c.folder, text: text}); {
		case text == "" || given[same]:
			p.withdrawal = fmt.Sprintf("The conventions that you were given from %q no longer hold.", c.path)
		case len(text) > room:
			p.text, p.standIn = fmt.Sprintf("There is no room here for the conventions in %q.", c.path), true
		default:
			p.text, given[same], room = c.heading()+quote("| ", text), true, room-len(text)
		}
		parts = append(parts, p)
	}
	return parts
}

func (c convention) bearsOn(changed change.Change) bool {
	return c.folder == "." || strings.HasPrefix(changed.Path, c.folder+"/") || strings.HasPrefix(changed.OldPath, c.folder+"/")
}

func (c convention) heading() string {
	scope := "the project"
	if c.folder != "." {
		scope = fmt.Sprintf("%q", c.folder+"/")
	}
	return fmt.Sprintf("Conventions of %s, from %q. Hold changes to them, and to no earlier version of them:\n", scope, c.path)
}

func (w *Writer) readConventions(ctx context.Context, folders []string) []convention {
	var all []convention
	for _, name := range selection.ConventionFiles {
		for _, folder := range folders {
			all = append(all, convention{folder: folder, path: path.Join(folder, name)})
		}
	}
	var readers errgroup.Group
	readers.SetLimit(lookUps)
	for i, c := range all {
		readers.Go(func() error {
			all[i].text = w.Guard.Text(ctx, w.Base(c.path), c.path)
			return nil
		})
	}
	_ = readers.Wait() // none fails
	return all
}

// foldersAbove lists the root and the folders that hold a changed file, the outermost first.
func foldersAbove(changes []change.Change) []string {
	folders := map[string]bool{".": true}
	for _, name := range change.Paths(changes) {
		for folder := path.Dir(name); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	delete(folders, ".")
	below := slices.SortedFunc(maps.Keys(folders), func(a, b string) int {
		return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), strings.Compare(a, b))
	})
	return append([]string{"."}, below[:min(len(below), maxFolders)]...)
}
