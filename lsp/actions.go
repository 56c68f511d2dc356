package lsp

import (
	"context"
	"slices"

	protocol "github.com/tliron/glsp/protocol_3_16"
	"go.lsp.dev/jsonrpc2"

	"hypervigilant/internal/display"
)

// Each command takes a finding's id.
const (
	appliedCommand = name + ".applied" // follows the edit of a fix
	dismissCommand = name + ".dismiss" // also takes a reason, which becomes a lesson
)

const titleBytes = 60

// codeActionParams has the TriggerKind of LSP 3.17, which the library's type lacks.
type codeActionParams struct {
	TextDocument protocol.TextDocumentIdentifier
	Range        protocol.Range
	Context      struct {
		Only        []protocol.CodeActionKind
		TriggerKind int
	}
}

const automaticTrigger = 2

func (s *server) codeActions(ctx context.Context, params *codeActionParams) (any, error) {
	address, actions := params.TextDocument.URI, []protocol.CodeAction{}
	b := s.buffers.get(address)
	jsonrpc2.Async(ctx)
	file, err := s.fileAt(address)
	if err != nil {
		if params.Context.TriggerKind == automaticTrigger {
			err = nil // nobody has asked; the cursor has only moved
		}
		return actions, err
	}
	if only := params.Context.Only; b == nil || len(only) > 0 && !slices.Contains(only, protocol.CodeActionKindQuickFix) {
		return actions, nil
	}
	found, err := s.editor.InBuffer(s.ctx, file, b.text)
	first, last := params.Range.Start.Line, params.Range.End.Line
	if last > first && params.Range.End.Character == 0 {
		last-- // the selection ends with a line break
	}
	for _, l := range found {
		m := markAt(l.Issue, b.marked(l.Issue))
		if m.place.Start.Line > last || m.place.End.Line < first {
			continue
		}
		if fix, ok := s.fixAction(address, b, l); ok {
			if s.resolves {
				fix.Edit = nil
			}
			actions = append(actions, fix)
		}
		actions = append(actions, action("Dismiss", dismissCommand, m))
	}
	return actions, err
}

func action(verb, command string, m mark) protocol.CodeAction {
	title := verb + ": " + display.ClipLine(m.message, titleBytes)
	return protocol.CodeAction{Title: title, Kind: new(protocol.CodeActionKindQuickFix), Diagnostics: []protocol.Diagnostic{m.diagnostic()},
		Command: &protocol.Command{Title: title, Command: command, Arguments: []any{m.id}}}
}

func (s *server) execute(ctx context.Context, params *protocol.ExecuteCommandParams) (_ any, err error) {
	var args [2]string
	for i, given := range params.Arguments[:min(len(params.Arguments), len(args))] {
		var ok bool
		if args[i], ok = given.(string); !ok {
			return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, "the arguments must be strings")
		}
	}
	switch id, reason := args[0], args[1]; params.Command {
	case appliedCommand:
		err = s.editor.Applied(s.ctx, id) // in its order, ahead of the save
	case dismissCommand:
		jsonrpc2.Async(ctx) // a review's finding takes a turn
		_, err = s.editor.Dismiss(s.ctx, []string{id}, reason, "")
	default:
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "there is no command %q", params.Command)
	}
	s.buffers.relist()
	return nil, err
}
