package guard

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"hypervigilant/internal/display"
	"hypervigilant/internal/tool"
)

const (
	filesPerJob = 64
	maxWorkers  = 8
	maxMatches  = 5000 // the highest offset, which bounds a search's memory
	maxContext  = 30   // lines, so that one match always fits a page
	minRow      = 5    // bytes
	lineContext = 150  // bytes shown on either side of a match in a long line
)

// search is one call of Grep.
type search struct {
	guard     *Guard
	consulted *sync.Map
	matcher   *matcher
	filesOnly bool
	offset    int
	context   int // lines on each side of a match
	skipped   atomic.Int64
}

// searchJob is some files of one folder. Its worker closes dir.
type searchJob struct {
	dir   folder
	files []string
	found chan *found
}

// found is a job's rows, up to where no page can reach any further.
type found struct {
	rows  []string
	bytes int // of the rows past the offset
}

func (f *found) isEnough() bool { return f.bytes > pageBytes }

func (t *Tools) grep(ctx context.Context, args arguments) (tool.Result, error) {
	if args.Offset > maxMatches {
		return tool.Result{}, fmt.Errorf("offset cannot pass %d matches; narrow the search with path or glob", maxMatches)
	}
	matcher, err := newMatcher(args.Pattern, args.IgnoreCase)
	if err != nil {
		return tool.Result{}, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	w, err := t.view.walk(ctx, args.Path)
	if err != nil {
		return tool.Result{}, err
	}
	defer w.start.dir.close()
	if args.Glob != "" && !strings.Contains(args.Glob, "/") {
		args.Glob = "**/" + args.Glob // as in ripgrep
	}
	filter, err := w.filter(args.Glob)
	if err != nil {
		return tool.Result{}, err
	}
	s := &search{guard: t.guard, consulted: &t.consulted, matcher: matcher, filesOnly: args.FilesOnly, offset: args.Offset, context: min(args.Context, maxContext)}
	rows := newRowPage(args)
	for job := range s.start(w, filter) {
		for _, row := range (<-job.found).rows {
			if rows.full || !rows.add(row) {
				stop()
				break
			}
		}
	}
	text := rows.text("No line matches.")
	if rows.full {
		return tool.Result{Text: text}, nil
	}
	if n := s.skipped.Load(); n > 0 {
		text += fmt.Sprintf("\n[Not searched, because unreadable or over %d MiB: %s.]", maxFile>>20, display.Count(int(n), "file"))
	}
	return tool.Result{Text: text}, ctx.Err()
}

// start searches on all cores, and returns the jobs in the order of the walk. The caller drains them.
func (s *search) start(w *walk, filter filter) <-chan searchJob {
	workers := min(runtime.GOMAXPROCS(0), maxWorkers)
	ordered, waiting := make(chan searchJob, 4*workers), make(chan searchJob, 4*workers)
	var running sync.WaitGroup
	for range workers {
		running.Go(func() { s.work(w.ctx, waiting) })
	}
	go func() {
		w.files(filter, func(dir folder, files []string) bool {
			for some := range slices.Chunk(files, filesPerJob) {
				own, err := dir.sub(".")
				if err != nil {
					s.skipped.Add(int64(len(some)))
					continue
				}
				job := searchJob{own, some, make(chan *found, 1)}
				waiting <- job
				ordered <- job
			}
			return true
		})
		close(waiting)
		running.Wait()
		close(ordered)
	}()
	return ordered
}

func (s *search) work(ctx context.Context, jobs <-chan searchJob) {
	var buffer []byte
	for job := range jobs {
		matches := new(found)
		for _, name := range job.files {
			if ctx.Err() != nil || matches.isEnough() {
				break
			}
			data, err := job.dir.read(path.Base(name), buffer, maxFile)
			if err == nil {
				buffer = data
				s.searchFile(matches, name, data)
			} else if !errors.Is(err, fs.ErrNotExist) {
				s.skipped.Add(1)
			}
		}
		job.dir.close()
		job.found <- matches
	}
}
