package lsp

import (
	"context"

	protocol "github.com/tliron/glsp/protocol_3_16"
	"go.lsp.dev/jsonrpc2"

	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
)

// The buffer can change while the menu of actions is open, and an edit for the old text would overwrite other lines.
// So an editor that can ask for the edit once the person has chosen gets it only then, and the edit names its version.

// fixData is what the editor hands back with an action.
type fixData struct {
	URI string `json:"uri"`
	ID  string `json:"id"`
}

// fixAction is not ok unless the finding's fix can safely be put into this buffer.
func (s *server) fixAction(address string, b *buffer, l finding.Located) (_ protocol.CodeAction, ok bool) {
	if !s.editor.CanFix(l, b.text) || !b.hasSureLines(l.Issue) {
		return protocol.CodeAction{}, false
	}
	fix := action("Fix", appliedCommand, markAt(l.Issue, b.marked(l.Issue)))
	fix.Edit, fix.IsPreferred, fix.Data = s.editOf(address, b, l.Issue), new(true), fixData{address, l.ID}
	return fix, true
}

func (s *server) editOf(address string, b *buffer, f event.Issue) *protocol.WorkspaceEdit {
	edit := b.fix(f)
	if !s.versioned {
		return &protocol.WorkspaceEdit{Changes: map[string][]protocol.TextEdit{address: {edit}}}
	}
	doc := protocol.OptionalVersionedTextDocumentIdentifier{TextDocumentIdentifier: protocol.TextDocumentIdentifier{URI: address}, Version: &b.version}
	return &protocol.WorkspaceEdit{DocumentChanges: []any{protocol.TextDocumentEdit{TextDocument: doc, Edits: []any{edit}}}}
}

// chosenAction is a CodeAction that has come back. The library's type would lose its diagnostic's code.
type chosenAction struct {
	Title   string            `json:"title"`
	Command *protocol.Command `json:"command,omitempty"`
	Data    *fixData          `json:"data,omitempty"` // nil for a dismissal
}

// resolve makes a fix's edit for the buffer as it is now. A fix that no longer fits becomes an action that does nothing.
func (s *server) resolve(ctx context.Context, chosen *chosenAction) (any, error) {
	if chosen.Data == nil {
		return chosen, nil
	}
	address, b := chosen.Data.URI, s.buffers.get(chosen.Data.URI)
	jsonrpc2.Async(ctx)
	found, err := s.findingsIn(address, b)
	if err != nil {
		return nil, err
	}
	for _, l := range found {
		if fix, ok := s.fixAction(address, b, l); ok && l.ID == chosen.Data.ID {
			return fix, nil
		}
	}
	s.show(event.Event{Kind: event.Warning, Text: "The fix was not applied, because its lines or its finding have changed."})
	return chosenAction{Title: chosen.Title}, nil
}

// findingsIn has none for a file that is not open, whose buffer is nil.
func (s *server) findingsIn(address string, b *buffer) ([]finding.Located, error) {
	file, err := s.fileAt(address)
	if err != nil || b == nil {
		return nil, err
	}
	return s.editor.InBuffer(s.ctx, file, b.text)
}
