package runtime

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	goruntime "runtime"
	"sync"
	"time"

	"hypervigilant/internal/process"
)

// stopGrace is how long a server may take to leave. With a request to a model open it would linger.
const stopGrace = time.Second

// Process is a running App Server that ends with this program, however that ends.
type Process struct {
	URL  string // of its WebSocket
	cmd  *exec.Cmd
	done chan struct{}
}

// Listen starts cmd, a `letta server`, and returns once it listens. ctx bounds only the start.
func Listen(ctx context.Context, cmd *exec.Cmd) (*Process, error) {
	p := &Process{cmd: cmd, done: make(chan struct{})}
	out := &output{url: make(chan string, 1)}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = out, out, stopGrace
	started := make(chan error)
	go func() {
		defer close(p.done)
		goruntime.LockOSThread() // Linux ties the child's life to the thread that started it
		defer goruntime.UnlockOSThread()
		release, err := process.Start(cmd)
		started <- err
		if err == nil {
			_ = cmd.Wait()
			release()
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	select {
	case p.URL = <-out.url:
		return p, nil
	case <-p.done:
		return nil, withOutput(errors.New(cmd.ProcessState.String()), out.tail)
	case <-ctx.Done():
		p.Kill()
		return nil, withOutput(context.Cause(ctx), out.tail)
	}
}

// PID is the server's process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Done is closed once the process has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Stop asks the server to leave, and then makes it.
func (p *Process) Stop() {
	_ = process.Terminate(p.cmd.Process)
	select {
	case <-p.done:
	case <-time.After(stopGrace):
		p.Kill()
	}
}

// Kill ends the server at once.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill()
	<-p.done
}

// output keeps the end of what a server prints, and picks out its address.
type output struct {
	url   chan string
	found sync.Once
	tail  []byte
}

func (o *output) Write(data []byte) (int, error) {
	const keep = 4096
	o.tail = append(o.tail[max(0, len(o.tail)-keep):], data...)
	_, rest, _ := bytes.Cut(o.tail, []byte("WebSocket: "))
	if url, _, whole := bytes.Cut(rest, []byte("\n")); whole {
		o.found.Do(func() { o.url <- string(bytes.TrimSpace(url)) })
	}
	return len(data), nil
}
