package lsp

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"hypervigilant/engine"
	"hypervigilant/engine/project"
)

// initializeParams is no more than we use, so that a newer editor's other capabilities cannot get in the way.
type initializeParams struct {
	RootURI          string
	WorkspaceFolders []protocol.WorkspaceFolder
	Capabilities     struct {
		Workspace struct {
			WorkspaceEdit struct {
				DocumentChanges    bool
				ResourceOperations []string // these imply DocumentChanges, which Neovim leaves out
			}
		}
		TextDocument struct {
			CodeAction struct{ ResolveSupport struct{ Properties []string } }
		}
	}
}

func (s *server) initialize(_ context.Context, params *initializeParams) (any, error) {
	p, folder, err := s.loadFirst(foldersOf(params))
	if err != nil {
		return nil, err
	}
	s.editor, s.root = engine.NewEditor(p, engine.Options{Events: s.show}), spelled(p.Root, folder)
	edits := params.Capabilities.Workspace.WorkspaceEdit
	s.versioned = edits.DocumentChanges || len(edits.ResourceOperations) > 0
	s.resolves = slices.Contains(params.Capabilities.TextDocument.CodeAction.ResolveSupport.Properties, "edit")
	return &protocol.InitializeResult{
		ServerInfo: &protocol.InitializeResultServerInfo{Name: name, Version: &s.Version},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync:       protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: true},
			CodeActionProvider:     protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix}, ResolveProvider: &s.resolves},
			ExecuteCommandProvider: &protocol.ExecuteCommandOptions{Commands: []string{appliedCommand, dismissCommand}},
		},
	}, nil
}

// foldersOf lists the folders that the editor has open, or just "".
func foldersOf(params *initializeParams) (folders []string) {
	for _, folder := range append(params.WorkspaceFolders, protocol.WorkspaceFolder{URI: params.RootURI}) {
		if path, ok := pathOf(folder.URI); ok {
			folders = append(folders, path)
		}
	}
	if len(folders) == 0 {
		return []string{""}
	}
	return folders
}

// loadFirst opens the first folder that is in a project.
func (s *server) loadFirst(folders []string) (_ *project.Project, folder string, failure error) {
	for _, folder := range folders {
		p, err := s.Load(folder)
		if err == nil {
			return p, folder, nil
		}
		failure = cmp.Or(failure, err)
	}
	return nil, "", failure
}

// spelled is the root by the links through which the editor has reached folder. Under another name, it would list each file twice.
func spelled(root, folder string) string {
	for dir := folder; dir != filepath.Dir(dir) && filepath.IsAbs(dir); dir = filepath.Dir(dir) {
		if path, _ := project.Within(root, dir); path == "." {
			return dir
		}
	}
	return root
}
