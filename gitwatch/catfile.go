package gitwatch

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"hypervigilant/internal/git"
)

// catFile reads objects through one `git cat-file --batch`, started when first needed.
type catFile struct {
	ctx    context.Context
	dir    string
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	stderr strings.Builder
}

func (c *catFile) read(id string, limit int64) (object, error) {
	if c.cmd == nil {
		if err := c.start(); err != nil {
			return object{}, err
		}
	}
	obj, err := c.ask(id, limit)
	if err != nil && !errors.Is(err, ErrMissing) {
		c.close()
		err = &git.Error{Verb: "cat-file", Stderr: strings.TrimSpace(c.stderr.String()), Err: err}
	}
	return obj, err
}

func (c *catFile) start() error {
	cmd := git.Command(c.ctx, c.dir, "cat-file", "--batch")
	c.stderr.Reset()
	cmd.Stderr = &c.stderr
	in, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	c.cmd, c.in, c.out = cmd, in, bufio.NewReaderSize(out, 64<<10)
	return nil
}

func (c *catFile) ask(id string, limit int64) (obj object, err error) {
	if _, err := io.WriteString(c.in, id+"\n"); err != nil {
		return obj, err
	}
	header, err := c.out.ReadString('\n')
	if err != nil {
		return obj, err
	}
	if strings.HasSuffix(header, " missing\n") {
		return obj, fmt.Errorf("object %s is %w", id, ErrMissing)
	}
	if _, err := fmt.Sscan(header, &id, &obj.kind, &obj.size); err != nil {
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
	if c.cmd != nil {
		_ = c.in.Close()
		_ = c.cmd.Wait() // the end of its input ends it
		c.cmd = nil
	}
}
