package gitwatch

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"hypervigilant/internal/git"
)

// catFile reads objects through one `git cat-file --batch`, started when first needed.
type catFile struct {
	ctx    context.Context
	dir    string
	env    []string // added to the command's
	ahead  []string // if set, all that will be read, in order: git then need not wait for each request
	cmd    *exec.Cmd
	in     io.WriteCloser
	pipe   io.ReadCloser
	out    *bufio.Reader
	stderr strings.Builder
}

func (c *catFile) read(id string, limit int64) (rawObject, error) {
	if c.cmd == nil {
		if err := c.start(); err != nil {
			return rawObject{}, err
		}
	}
	obj, err := c.ask(id, limit)
	if err != nil && !errors.Is(err, ErrMissing) {
		c.close()
		err = &git.Error{Verb: "cat-file", Stderr: strings.TrimSpace(c.stderr.String()), Err: err}
	}
	return obj, err
}

func (c *catFile) start() (err error) {
	cmd := git.Command(c.ctx, c.dir, "cat-file", "--batch")
	cmd.Env = append(cmd.Env, c.env...)
	c.stderr.Reset()
	cmd.Stderr = &c.stderr
	if c.ahead != nil {
		cmd.Args = append(cmd.Args, "--buffer")
		cmd.Stdin = strings.NewReader(strings.Join(c.ahead, "\n") + "\n")
	} else if c.in, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if c.pipe, err = cmd.StdoutPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	c.cmd, c.out = cmd, bufio.NewReaderSize(c.pipe, 64<<10)
	return nil
}

func (c *catFile) ask(id string, limit int64) (obj rawObject, err error) {
	if c.ahead == nil {
		if _, err := io.WriteString(c.in, id+"\n"); err != nil {
			return obj, err
		}
	}
	header, err := c.out.ReadString('\n')
	if err != nil {
		return obj, err
	}
	if strings.HasSuffix(header, " missing\n") {
		return obj, fmt.Errorf("object %s is %w", id, ErrMissing)
	}
	var kind string
	if _, err := fmt.Sscan(strings.TrimPrefix(header, id), &kind, &obj.size); err != nil {
		return obj, fmt.Errorf("unexpected answer %q: %w", header, err)
	}
	if obj.kind, err = plumbing.ParseObjectType(kind); err != nil {
		return obj, err
	}
	if obj.size <= limit {
		obj.data = make([]byte, obj.size)
		if _, err := io.ReadFull(c.out, obj.data); err != nil {
			return obj, err
		}
	}
	_, err = c.out.Discard(int(obj.size) - len(obj.data) + len("\n"))
	return obj, err
}

func (c *catFile) close() {
	if c.cmd == nil {
		return
	}
	if c.in != nil {
		_ = c.in.Close()
	}
	_ = c.pipe.Close()
	_ = c.cmd.Wait() // it ends at the next use of either pipe
	c.cmd = nil
}
