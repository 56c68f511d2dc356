package inbox

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"hypervigilant/internal/clock"
)

const (
	projectsRecheck = 250 * time.Millisecond
	followRetry     = 2 * time.Second
)

// live tells each open tab when something has changed. It follows the projects only while there is a tab.
// It uses WebSockets, which do not count among the six connections that a browser allows itself to a host.
type live struct {
	projects func() []Project

	mu   sync.Mutex
	tabs map[chan struct{}]bool
	stop context.CancelFunc
}

func (l *live) ServeHTTP(w http.ResponseWriter, r *http.Request) {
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
	l.join(changed)
	defer l.leave(changed)
	for socket.WriteMessage(websocket.TextMessage, []byte("changed")) == nil { // the first covers the time since the page was read
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

func (l *live) join(tab chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.tabs) == 0 {
		var ctx context.Context
		ctx, l.stop = context.WithCancel(context.Background())
		l.tabs = map[chan struct{}]bool{}
		go l.followAll(ctx)
	}
	l.tabs[tab] = true
}

func (l *live) leave(tab chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if delete(l.tabs, tab); len(l.tabs) == 0 {
		l.stop()
	}
}

func (l *live) tell() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for tab := range l.tabs {
		select {
		case tab <- struct{}{}:
		default: // it has news waiting already
		}
	}
}

// followAll keeps one follower for each project, as they come, change and go.
func (l *live) followAll(ctx context.Context) {
	followers := map[Project]context.CancelFunc{}
	for ; ctx.Err() == nil; _ = clock.Sleep(ctx, time.Now().Add(projectsRecheck), nil) {
		projects := l.projects()
		for p, stop := range followers {
			if !slices.Contains(projects, p) {
				stop()
				delete(followers, p)
				l.tell()
			}
		}
		for _, p := range projects {
			if followers[p] == nil {
				followers[p] = l.follow(ctx, p)
				l.tell()
			}
		}
	}
}

func (l *live) follow(ctx context.Context, p Project) context.CancelFunc {
	ctx, stop := context.WithCancel(ctx)
	go func() {
		for ; p.Engine != nil && ctx.Err() == nil; _ = clock.Sleep(ctx, time.Now().Add(followRetry), nil) {
			_ = p.Engine.Follow(ctx, l.tell) // the page reads the same state, and shows what is wrong with it
		}
	}()
	return stop
}
