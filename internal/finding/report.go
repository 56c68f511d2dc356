package finding

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"hypervigilant/internal/change"
	"hypervigilant/internal/store"
)

// Bounds on the open findings. Errors may go to twice as many, so that notes cannot crowd one out.
const (
	MaxOpen         = 500
	MaxOpenInReview = 100 // each of a review's messages lists them all
)

func (t *tools) report(args arguments) (string, error) {
	f := store.Finding{State: store.FindingOpen, Route: t.turn.Route}
	f.Severity, f.Message = strings.ToLower(strings.TrimSpace(args.Severity)), t.tracker.clean(args.Message)
	if Rank(f.Severity) == 0 {
		return "", errors.New("severity must be error, warning or note; call again")
	}
	if f.Message == "" {
		return "", errors.New("message is empty; say what is wrong and call again")
	}
	name, raw, err := t.turn.read(args.Path)
	if err != nil {
		return "", fmt.Errorf("%w; call again with the path of a file that exists, relative to the project", err)
	}
	page := t.tracker.page(name, raw)
	line, err := args.Line.Float64()
	if err != nil || line != float64(int(line)) || line < 1 || int(line) > len(page.anchors) {
		return "", fmt.Errorf("%q has no line %s; call again with a line from 1 to %d", name, cmp.Or(args.Line, "0"), len(page.anchors))
	}
	f.Path = name
	page.pin(&f, int(line))
	if f, err = t.tracker.record(f, page); err != nil {
		return "", err
	}
	if f.State == store.FindingDismissed {
		return fmt.Sprintf("A person dismissed this finding (%q). Do not raise it again.", f.Why), nil
	}
	if _, told := t.announced.LoadOrStore(f.ID, true); !told && t.turn.OnReport != nil {
		t.turn.OnReport(f.Issue)
	}
	return t.tracker.receipt(recorded, f), nil
}

// record stores f, which is on page, and returns it as it now stands in the tracker.
func (tr *Tracker) record(f store.Finding, page *page) (store.Finding, error) {
	err := tr.update(func(all []store.Finding) ([]store.Finding, error) {
		i := slices.IndexFunc(all, func(known store.Finding) bool { return isSame(known, f, page) })
		switch {
		case i >= 0 && all[i].State == store.FindingDismissed:
			f = all[i]
			return nil, nil
		case i >= 0:
			if f.ID = all[i].ID; all[i].State == store.FindingOpen {
				f.Severity = graver(all[i].Severity, f.Severity)
			}
		default:
			f.ID = newID(all, f)
		}
		if open := inState(all, store.FindingOpen); indexOf(open, f.ID) < 0 && len(open) >= tr.room(f.Severity) {
			return nil, fmt.Errorf("%d findings are open, which is the limit; resolve those that are fixed, and sum up the rest in your reply", len(open))
		}
		return []store.Finding{f}, nil
	})
	return f, err
}

func (tr *Tracker) room(severity string) int {
	room := MaxOpen
	if tr.scope != "" {
		room = MaxOpenInReview
	}
	if severity == Error {
		return 2 * room
	}
	return room
}

// isSame takes the same words at another line for another finding, unless the known one's line is gone.
func isSame(known, f store.Finding, page *page) bool {
	if known.Path != f.Path || wording(known.Message) != wording(f.Message) {
		return false
	}
	line := page.find(known)
	return line == f.Line || line == 0
}

func wording(message string) string {
	return strings.TrimRight(strings.Join(strings.Fields(strings.ToLower(message)), " "), ".!")
}

// newID derives the id from the finding, so that runners which share no state agree on it.
func newID(all []store.Finding, f store.Finding) string {
	id := shortHash(fmt.Sprintf("%s\x00%d\x00%s", f.Path, f.Line, wording(f.Message)))
	for indexOf(all, id) >= 0 || !strings.ContainsAny(id, "abcdf") { // one that reads as a number loses its quotes
		id = shortHash(id)
	}
	return id
}

// read returns a file's name as it is on disk, and its bytes.
func (t Turn) read(name string) (string, []byte, error) {
	if inside, err := filepath.Rel(t.Root, name); err == nil && filepath.IsAbs(name) {
		name = inside
	}
	name = path.Clean(filepath.ToSlash(name))
	i := slices.IndexFunc(t.Changes, func(c change.Change) bool {
		return c.New != nil && norm.NFC.String(c.Path) == norm.NFC.String(name)
	})
	if i >= 0 {
		name = t.Changes[i].Path
	}
	switch {
	case i >= 0 && (t.Files == nil || t.Changes[i].New.Binary):
		return name, t.Changes[i].New.Text, nil
	case t.Files == nil:
		return "", nil, fmt.Errorf("%q is not among the files that this message adds or changes", name)
	}
	raw, err := readFile(t.Files, name)
	return name, raw, err
}

func readFile(files fs.FS, name string) ([]byte, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, change.MaxBatchText))
}
