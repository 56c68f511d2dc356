package webpage

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

// heartbeat lets a tab tell a quiet program from a suspended one, whose sockets stay open.
const heartbeat = 2 * time.Second

// tabs holds a WebSocket to each open tab. Those do not count among the six connections that a browser allows itself to a host.
type tabs struct {
	whileOpen func(context.Context)

	mu   sync.Mutex
	open map[chan struct{}]bool
	stop context.CancelFunc
}

func (t *tabs) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	socket, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return // Upgrade has answered
	}
	defer func() { _ = socket.Close() }()
	ctx, cancel := context.WithCancel(r.Context())
	go func() {
		defer cancel()
		_, _, _ = socket.NextReader() // the page sends nothing, so this is its end
	}()
	changed := make(chan struct{}, 1)
	t.join(changed)
	defer t.leave(changed)
	message := "changed" // the first covers the time since the page was read
	for socket.WriteMessage(websocket.TextMessage, []byte(message)) == nil {
		select {
		case <-changed:
			message = "changed"
		case <-time.After(heartbeat):
			message = "alive"
		case <-ctx.Done():
			return
		}
	}
}

func (t *tabs) join(tab chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.open) == 0 {
		var ctx context.Context
		ctx, t.stop = context.WithCancel(context.Background())
		t.open = map[chan struct{}]bool{}
		if t.whileOpen != nil {
			go t.whileOpen(ctx)
		}
	}
	t.open[tab] = true
}

func (t *tabs) leave(tab chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if delete(t.open, tab); len(t.open) == 0 {
		t.stop()
	}
}

func (t *tabs) tell() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for tab := range t.open {
		select {
		case tab <- struct{}{}:
		default: // it has news waiting already
		}
	}
}
