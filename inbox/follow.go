package inbox

import (
	"context"
	"slices"
	"time"

	"hypervigilant/internal/clock"
)

const (
	projectsRecheck = 250 * time.Millisecond
	followRetry     = 2 * time.Second
)

// followAll keeps one follower for each project, as they come, change and go.
func (s *Server) followAll(ctx context.Context) {
	followers := map[Project]context.CancelFunc{}
	for ; ctx.Err() == nil; _ = clock.Sleep(ctx, time.Now().Add(projectsRecheck), nil) {
		projects := s.projects()
		for p, stop := range followers {
			if !slices.Contains(projects, p) {
				stop()
				delete(followers, p)
				s.web.Tell()
			}
		}
		for _, p := range projects {
			if followers[p] == nil {
				followers[p] = s.follow(ctx, p)
				s.web.Tell()
			}
		}
	}
}

func (s *Server) follow(ctx context.Context, p Project) context.CancelFunc {
	ctx, stop := context.WithCancel(ctx)
	go func() {
		for ; p.Engine != nil && ctx.Err() == nil; _ = clock.Sleep(ctx, time.Now().Add(followRetry), nil) {
			_ = p.Engine.Follow(ctx, s.web.Tell) // the page reads the same state, and shows what is wrong with it
		}
	}()
	return stop
}
