package lsp

import (
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	protocol "github.com/tliron/glsp/protocol_3_16"
	"go.lsp.dev/uri"

	"hypervigilant/engine"
	"hypervigilant/internal/display"
	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
)

// restAfter is when the memory that a burst of work has taken is given back.
const restAfter = 2 * time.Second

// A mark is a finding at its place in a file.
type mark struct {
	id, severity, message string
	place                 protocol.Range
}

func markAt(f event.Issue, place protocol.Range) mark {
	message := f.Message
	switch {
	case f.Line == 0 && f.Removed:
		message = "Deleted file: " + message
	case f.Line == 0:
		message = "Whole file: " + message
	case f.Removed:
		message = "Removed lines: " + message
	}
	return mark{f.ID, f.Severity, display.EscapeText(message), place}
}

var severities = map[string]protocol.DiagnosticSeverity{finding.Error: protocol.DiagnosticSeverityError,
	finding.Warning: protocol.DiagnosticSeverityWarning, finding.Note: protocol.DiagnosticSeverityInformation}

func (m mark) diagnostic() protocol.Diagnostic {
	return protocol.Diagnostic{Range: m.place, Severity: new(severities[m.severity]), Code: &protocol.IntegerOrString{Value: m.id},
		Source: new(name), Message: m.message}
}

// A sheet is the marks of one file.
type sheet struct {
	buffer *buffer // nil unless the file is open
	marks  []mark
}

// publisher knows what the editor has been sent.
type publisher struct {
	*server
	listed  map[engine.File][]finding.Located
	sent    map[string]sheet
	trouble string
}

// publish keeps the editor's diagnostics up to date, until the server ends.
func (s *server) publish() {
	p := &publisher{server: s}
	rest := time.AfterFunc(restAfter, debug.FreeOSMemory)
	defer rest.Stop()
	for s.buffers.relist(); ; rest.Reset(restAfter) {
		select {
		case <-s.buffers.changed:
			p.report(p.update())
		case <-s.ctx.Done():
			return
		}
	}
}

// report says each trouble once. The diagnostics stay as they were.
func (p *publisher) report(err error) {
	if err == nil || p.ctx.Err() != nil {
		p.trouble = ""
	} else if text := p.explain(err); text != p.trouble {
		p.trouble = text
		p.show(event.Event{Kind: event.Warning, Text: text})
	}
}

func (p *publisher) update() (err error) {
	open, stale := p.buffers.take()
	if stale = stale || p.trouble != ""; stale {
		if p.listed, err = p.editor.List(p.ctx); err != nil {
			return err
		}
	}
	sheets, files := map[string]sheet{}, []engine.File{}
	for address, b := range open {
		file, err := p.fileAt(address)
		if err != nil {
			continue // editors open libraries and notes of their own too
		}
		if files, sheets[address] = append(files, file), p.sent[address]; stale || p.sent[address].buffer != b {
			if sheets[address], err = p.inBuffer(file, b); err != nil {
				return err
			}
		}
	}
	p.editor.SetOpen(files)
	p.addUnopened(sheets, files)
	p.send(sheets)
	if stale {
		return p.editor.ResolveSaved(p.ctx)
	}
	return nil
}

func (p *publisher) inBuffer(file engine.File, b *buffer) (sheet, error) {
	found, err := p.editor.InBuffer(p.ctx, file, b.text)
	s := sheet{buffer: b}
	for _, l := range found {
		s.marks = append(s.marks, markAt(l.Issue, b.marked(l.Issue)))
	}
	return s, err
}

// addUnopened leaves the worktree's files out, or each finding would be listed twice.
func (p *publisher) addUnopened(sheets map[string]sheet, open []engine.File) {
	root := p.editor.Project().Root
	for file, found := range p.listed {
		if file.Root != root || slices.Contains(open, file) {
			continue
		}
		var s sheet
		for _, l := range found {
			s.marks = append(s.marks, markAt(l.Issue, wholeLines(l.Issue)))
		}
		sheets[uri.File(filepath.Join(p.root, file.Path)).String()] = s
	}
}

// send tells of what has changed. Editors move marks along with the text by their own rules, so an edited buffer gets its marks again.
func (p *publisher) send(sheets map[string]sheet) {
	for address, was := range p.sent {
		if _, stays := sheets[address]; !stays && len(was.marks) > 0 {
			p.sendOne(address, sheet{})
		}
	}
	for address, now := range sheets {
		if was := p.sent[address]; !slices.Equal(was.marks, now.marks) || was.buffer != now.buffer && len(now.marks) > 0 {
			p.sendOne(address, now)
		}
	}
	p.sent = sheets
}

func (p *publisher) sendOne(address string, s sheet) {
	params := &protocol.PublishDiagnosticsParams{URI: address, Diagnostics: make([]protocol.Diagnostic, len(s.marks))}
	for i, m := range s.marks {
		params.Diagnostics[i] = m.diagnostic()
	}
	if s.buffer != nil {
		params.Version = new(uint32(s.buffer.version))
	}
	p.notify(protocol.ServerTextDocumentPublishDiagnostics, params)
}
