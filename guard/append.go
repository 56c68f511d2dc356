package guard

import (
	"context"
	"slices"
	"strings"

	"hypervigilant/internal/store"
)

// AppendLine adds a line to a file for the person, in the file's own encoding and line endings,
// unless the file has that line. A missing or empty file starts with heading.
func (g *Guard) AppendLine(ctx context.Context, name, heading, line string) error {
	unlock, err := g.writer.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	file, err := newView(g, nil).target(ctx, name, true)
	if err != nil {
		return g.forPerson(err)
	}
	for old := range strings.FieldsFuncSeq(file.text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if strings.Join(strings.Fields(old), " ") == line {
			return nil
		}
	}
	after, err := appended(file, heading, line)
	if err != nil {
		return g.forPerson(about(file.path, err))
	}
	p, err := g.plan(file, after, maskChange{}, false)
	if err == nil {
		err = g.writer.write(store.Write{Kind: store.PersonWrite, Root: g.opts.Root, Path: p.path, Before: p.before, After: p.after, Folders: p.newFolders})
	}
	return g.forPerson(err)
}

func appended(file *target, heading, line string) ([]byte, error) {
	added := line + "\n"
	switch {
	case file.text == "":
		added = heading + "\n\n" + added
	case !strings.HasSuffix(file.text, "\n"):
		added = "\n" + added
	}
	if file.version == nil {
		return []byte(added), nil
	}
	l, err := newLayout(file.version.Text, file.text)
	if err != nil {
		return nil, err
	}
	return l.appendEncoded(slices.Clone(l.raw), added, l.newlines()(len(l.text)))
}
