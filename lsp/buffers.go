package lsp

import (
	"context"
	"errors"
	"maps"
	"sync"

	protocol "github.com/tliron/glsp/protocol_3_16"
)

// buffers is what the editor has open. It is safe for concurrent use.
type buffers struct {
	changed chan struct{}

	mu    sync.Mutex
	open  map[string]*buffer // by URI, as the editor spells it
	stale bool               // the findings must be listed again
}

func newBuffers() buffers {
	return buffers{changed: make(chan struct{}, 1), open: map[string]*buffer{}}
}

func (b *buffers) change(edit func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	edit()
	select {
	case b.changed <- struct{}{}:
	default:
	}
}

// relist is for when the state or a saved file has changed.
func (b *buffers) relist() { b.change(func() { b.stale = true }) }

// take returns the buffers as they are now, and whether relist has been called since the last time.
func (b *buffers) take() (open map[string]*buffer, stale bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	stale, b.stale = b.stale, false
	return maps.Clone(b.open), stale
}

// get is nil for a file that is not open.
func (b *buffers) get(address string) *buffer {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.open[address]
}

func (b *buffers) didOpen(_ context.Context, params *protocol.DidOpenTextDocumentParams) (any, error) {
	doc := params.TextDocument
	b.change(func() { b.open[doc.URI], b.stale = newBuffer(doc.Text, doc.Version), true })
	return nil, nil
}

func (b *buffers) didClose(_ context.Context, params *protocol.DidCloseTextDocumentParams) (any, error) {
	b.change(func() {
		delete(b.open, params.TextDocument.URI)
		b.stale = true // another program may have saved the file while it was open
	})
	return nil, nil
}

// didChange takes whole texts only, as initialize has asked for. After anything else the text is unknown, and no edit is safe.
func (b *buffers) didChange(_ context.Context, params *protocol.DidChangeTextDocumentParams) (_ any, err error) {
	doc := params.TextDocument
	b.change(func() {
		for _, c := range params.ContentChanges {
			if whole, ok := c.(protocol.TextDocumentContentChangeEventWhole); ok {
				b.open[doc.URI] = newBuffer(whole.Text, doc.Version)
			} else {
				delete(b.open, doc.URI)
				err = errors.New("a change to " + doc.URI + " is not its whole text")
			}
		}
	})
	return nil, err
}
