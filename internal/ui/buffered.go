package ui

import "bytes"

// Buffered writes what list prints to stdout in one piece, as a write for each line of a long list is slow.
func (t *Terminal) Buffered(list func()) {
	var buffer bytes.Buffer
	t.mu.Lock()
	direct := t.out.Writer
	t.out.Writer = &buffer
	t.mu.Unlock()
	list()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.out.Writer = direct
	t.write(t.out, buffer.String())
}
