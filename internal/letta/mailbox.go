package letta

import "sync"

// mailbox passes frames from the socket to a session without ever blocking the socket.
type mailbox struct {
	ready  chan struct{} // signalled after each put
	mu     sync.Mutex
	frames []*frame
}

func newMailbox() *mailbox { return &mailbox{ready: make(chan struct{}, 1)} }

func (b *mailbox) put(f *frame) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.frames = append(b.frames, f)
	signal(b.ready)
}

// take returns the oldest frame, or nil.
func (b *mailbox) take() *frame {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.frames) == 0 {
		return nil
	}
	f := b.frames[0]
	b.frames[0], b.frames = nil, b.frames[1:]
	return f
}

// signal wakes whoever waits on c, now or later, and never blocks.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
