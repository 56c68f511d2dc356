package guard

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/tool"
)

const (
	maxFile  = 8 << 20
	maxImage = 15 << 20 // in base64 it still fits the server's frame of 24 MiB
)

var errBinary = errors.New("is a binary file, and this tool is for text; go on without it")

// sighting is how much of one version of a file the agent has been shown.
type sighting struct {
	hash    change.Hash
	through int // every byte before this one
	whole   bool
}

func (t *Tools) read(ctx context.Context, args arguments) (tool.Result, error) {
	if c, isChanged := t.changeOf(args.FilePath); args.Before && isChanged {
		return t.readBefore(c, args)
	}
	at, err := t.view.locate(ctx, args.FilePath)
	if err != nil {
		return tool.Result{}, err
	}
	defer at.dir.close()
	doc, err := t.guard.load(at)
	if err != nil {
		return tool.Result{}, err
	}
	shown := page{text: "The file is empty."}
	if doc.masked != "" {
		if shown, err = textPage(doc.masked, args, true); err != nil {
			return tool.Result{}, about(at.path, err)
		}
	}
	t.noteSighting(at.path, doc, shown)
	t.consulted.Store(at.path, true)
	return tool.Result{Text: shown.text}, nil
}

// changeOf finds the message's change to a file, by its old name or its new one.
func (t *Tools) changeOf(given string) (change.Change, bool) {
	name, err := t.guard.relative(given)
	name = norm.NFC.String(name)
	for _, c := range t.opts.Changes {
		if err == nil && (norm.NFC.String(c.Path) == name || norm.NFC.String(c.From()) == name) {
			return c, true
		}
	}
	return change.Change{}, false
}

// readBefore serves only what Diff may: the changes have passed the rules, and both names must allow a secret.
func (t *Tools) readBefore(c change.Change, args arguments) (tool.Result, error) {
	switch {
	case c.Old == nil:
		return tool.Result{Text: "The file did not exist before this change."}, nil
	case c.Old.Binary || c.New.IsWithheld():
		return tool.Result{}, about(c.From(), errBinary)
	}
	secrets := t.guard.opts.Secrets
	text := secrets.Mask(c.Path, plainText(c.Old.Text))
	if c.OldPath != "" {
		text = secrets.Mask(c.OldPath, text)
	}
	if text == "" {
		return tool.Result{Text: "The file was empty."}, nil
	}
	shown, err := textPage(text, args, true)
	return tool.Result{Text: shown.text}, err
}

func (t *Tools) noteSighting(path string, doc *document, shown page) {
	t.mu.Lock()
	defer t.mu.Unlock()
	seen := t.seen[path]
	if seen.hash != doc.version.Hash {
		seen = sighting{hash: doc.version.Hash}
	}
	if shown.from <= seen.through {
		seen.through = max(seen.through, shown.to)
	}
	seen.whole = seen.whole || seen.through == len(doc.masked)
	t.seen[path], t.opened[path] = seen, true
}

func (t *Tools) viewImage(ctx context.Context, args arguments) (tool.Result, error) {
	at, err := t.view.locate(ctx, args.Path)
	if err != nil {
		return tool.Result{}, err
	}
	defer at.dir.close()
	data, err := at.read(maxImage)
	if err != nil {
		return tool.Result{}, err
	}
	// Text that merely begins like an image would get past the masks.
	mime := http.DetectContentType(data)
	if !change.IsBinary(data) || !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, mime) {
		return tool.Result{}, about(at.path, errors.New("is not a PNG, JPEG, GIF or WebP image; use Read if it is text"))
	}
	text := fmt.Sprintf("%s: %s, %d bytes", t.guard.nameToShow(at.path), mime, len(data))
	return tool.Result{Text: text, Image: &tool.Image{MIME: mime, Data: data}}, nil
}

// diff makes no more patches than the page needs.
func (t *Tools) diff(_ context.Context, args arguments) (tool.Result, error) {
	wanted, err := t.guard.relative(args.Path)
	if err != nil {
		return tool.Result{}, about(args.Path, err)
	}
	wanted = norm.NFC.String(wanted)
	covers := func(name string) bool { return selection.Within(norm.NFC.String(name), wanted) }
	var patches strings.Builder
	lines, pageStart := 0, 0
	spans := map[string]page{} // where each file lies in patches
	for _, c := range t.opts.Changes {
		if patches.Len()-pageStart > pageBytes+args.Column && lines > args.Offset {
			break
		}
		if !covers(c.Path) && !covers(c.From()) {
			continue
		}
		patch := diff.Patch(c, t.guard.opts.Secrets.Mask).Text
		spans[c.Path] = page{from: patches.Len(), to: patches.Len() + len(patch)}
		patches.WriteString(patch)
		if lines < args.Offset {
			pageStart = patches.Len()
		}
		lines += strings.Count(patch, "\n")
	}
	if patches.Len() == 0 {
		return tool.Result{}, about(args.Path, errors.New(`is not among this message's changes; "." shows them all`))
	}
	shown, err := textPage(patches.String(), args, false)
	t.mu.Lock()
	defer t.mu.Unlock()
	for path, span := range spans {
		t.opened[path] = t.opened[path] || span.from < shown.to && shown.from < span.to
	}
	return tool.Result{Text: shown.text}, err
}

// Opened reports whether the agent has looked at a file or its change in this turn.
func (t *Tools) Opened(path string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.opened[path]
}
