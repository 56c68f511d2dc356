// Package lsp shows a project's findings in an editor, by the Language Server Protocol.
//
// Messages are handled in their order, and only note what has changed. One goroutine then
// brings the editor's diagnostics up to date (publish.go), so typing never waits for it.
//
// The connection is go.lsp.dev's and the types are glsp's. The other half of each would slow or swell every command.
package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"sync"
	"time"

	protocol "github.com/tliron/glsp/protocol_3_16"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"

	"hypervigilant/engine"
	"hypervigilant/engine/project"
	"hypervigilant/internal/display"
	"hypervigilant/internal/event"
	"hypervigilant/internal/problem"
)

const (
	name = "hypervigilant"
	// endPatience is how long work may take to wind up once the editor has gone. Its drive may hang.
	endPatience   = 5 * time.Second
	requestFailed = jsonrpc2.Code(-32803)
)

// Options says what to serve.
type Options struct {
	// Load opens the project for a folder that the editor has open, or "" if it names none.
	Load    func(folder string) (*project.Project, error)
	Version string
}

type server struct {
	Options
	ctx  context.Context
	end  context.CancelCauseFunc
	conn jsonrpc2.Conn
	work sync.WaitGroup

	// These are set by initialize.
	editor    *engine.Editor
	root      string // as the editor spells it
	versioned bool   // it takes edits that name the version of a buffer
	resolves  bool   // it asks for a fix's edit once the person has chosen that

	started, shutDown bool
	buffers           buffers
}

// Serve talks to one editor, until that leaves or ctx ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer, opts Options) error {
	s := &server{Options: opts, buffers: newBuffers()}
	s.ctx, s.end = context.WithCancelCause(ctx)
	defer s.end(nil)
	s.conn = jsonrpc2.NewConn(newStream(in, out, s.end), jsonrpc2.WithCodec(codec{}))
	s.work.Add(1) // until no message can start more
	s.conn.Go(s.ctx, s.handle)
	<-s.ctx.Done()

	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = s.conn.Close()
		s.work.Done()
		s.work.Wait()
	}()
	select {
	case <-done:
	case <-time.After(endPatience):
	}
	if err := context.Cause(s.ctx); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// handle turns the failure of a notification, which has no answer, into a line of the editor's log.
func (s *server) handle(ctx context.Context, req *jsonrpc2.Request) (any, error) {
	isCall := req.IsCall()
	result, err := s.dispatch(ctx, req)
	if _, isCoded := errors.AsType[*jsonrpc2.Error](err); err != nil && !isCoded {
		err = jsonrpc2.NewError(requestFailed, s.explain(err))
	}
	if err == nil || isCall {
		return result, err
	}
	if !errors.Is(err, jsonrpc2.ErrMethodNotFound) && s.editor != nil {
		s.notify(protocol.ServerWindowLogMessage, &protocol.LogMessageParams{Type: protocol.MessageTypeError, Message: err.Error()})
	}
	return nil, nil
}

func (s *server) dispatch(ctx context.Context, req *jsonrpc2.Request) (any, error) {
	switch method := req.Method(); {
	case method == protocol.MethodExit && s.shutDown:
		s.end(io.EOF)
		return nil, nil
	case method == protocol.MethodExit:
		s.end(errors.New("the editor sent exit without shutdown"))
		return nil, nil
	case method == protocol.MethodInitialize && s.editor == nil:
		return with(ctx, req, s.initialize)
	case s.editor == nil:
		return nil, jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "the server is not initialized")
	case s.shutDown || method == protocol.MethodInitialize:
		return nil, jsonrpc2.ErrInvalidRequest
	}
	s.start()
	switch req.Method() {
	case protocol.MethodInitialized:
		return nil, nil
	case protocol.MethodShutdown:
		s.shutDown = true
		return nil, s.editor.ResolveSaved(s.ctx) // the person may have saved and quit at once
	case protocol.MethodTextDocumentDidOpen:
		return with(ctx, req, s.buffers.didOpen)
	case protocol.MethodTextDocumentDidChange:
		return with(ctx, req, s.buffers.didChange)
	case protocol.MethodTextDocumentDidClose:
		return with(ctx, req, s.buffers.didClose)
	case protocol.MethodTextDocumentDidSave:
		s.buffers.relist()
		return nil, nil
	case protocol.MethodTextDocumentCodeAction:
		return with(ctx, req, s.codeActions)
	case protocol.MethodCodeActionResolve:
		return with(ctx, req, s.resolve)
	case protocol.MethodWorkspaceExecuteCommand:
		return with(ctx, req, s.execute)
	}
	return nil, jsonrpc2.ErrMethodNotFound
}

// with calls a handler with the request's parameters.
func with[P any](ctx context.Context, req *jsonrpc2.Request, handler func(context.Context, *P) (any, error)) (any, error) {
	var params P
	if err := json.Unmarshal(req.Params(), &params); err != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "the parameters of %s are invalid: %v", req.Method(), err)
	}
	return handler(ctx, &params)
}

// start waits for the first message after initialize, since nothing may be sent ahead of its answer.
func (s *server) start() {
	if !s.started {
		s.started = true
		s.work.Go(func() { s.editor.Follow(s.ctx, s.buffers.relist) })
		s.work.Go(s.publish)
	}
}

// notify leaves a broken connection to the stream, which ends the server.
func (s *server) notify(method string, params any) { _ = s.conn.Notify(s.ctx, method, params) }

// show tells the person what the engine has to say. A dismissal's turn is not worth a word.
func (s *server) show(e event.Event) {
	kind, shown := map[event.Kind]protocol.MessageType{
		event.Warning: protocol.MessageTypeWarning, event.Info: protocol.MessageTypeInfo, event.Recovered: protocol.MessageTypeInfo}[e.Kind]
	if shown && e.Turn == 0 {
		s.notify(protocol.ServerWindowShowMessage, &protocol.ShowMessageParams{Type: kind, Message: display.EscapeText(e.Text)})
	}
}

func (s *server) explain(err error) string {
	text := problem.Sentences(err)
	if s.editor != nil {
		text = s.editor.Project().Secrets().Mask("", text)
	}
	return display.EscapeText(text)
}

// fileAt fails for what is not a file of the project.
func (s *server) fileAt(address string) (engine.File, error) {
	path, ok := pathOf(address)
	if !ok {
		return engine.File{}, errors.New(address + " is not a file")
	}
	return s.editor.FileAt(path)
}

func pathOf(address string) (path string, isFile bool) {
	parsed, err := uri.ParseStrict(address)
	if err != nil || !parsed.IsFile() {
		return "", false
	}
	return filepath.Clean(parsed.FsPath()), true
}
