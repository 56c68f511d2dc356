package netdrive

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"hypervigilant/internal/drive"
)

const mountTimeout = time.Minute

// serverLocations are where distributions install sftp-server, which is not on PATH.
var serverLocations = []string{"/usr/lib/openssh/sftp-server", "/usr/libexec/openssh/sftp-server", "/usr/lib/ssh/sftp-server"}

// sshfs talks to OpenSSH's sftp-server through a line with a delay. No socket is opened.
// The line runs in the calling process, so measure CPU time in another.
//
// On the mount, times have whole seconds, ctime equals mtime, inode numbers are
// made up, and metadata is cached for a second, as SMB does by default.
type sshfs struct {
	mountPoint     string
	client, server *exec.Cmd
	exited         chan struct{} // the client has
	gate           sync.RWMutex  // locked while the drive hangs
}

func mountSSHFS(source, mountPoint string, roundTrip time.Duration, options []string) (connection, error) {
	server, err := findServer()
	if err != nil {
		return nil, err
	}
	options = append([]string{"passive", "dcache_timeout=1"}, options...)
	d := &sshfs{
		mountPoint: mountPoint,
		client:     exec.Command("sshfs", "-f", "-o", strings.Join(options, ","), ":"+source, mountPoint),
		server:     exec.Command(server),
		exited:     make(chan struct{}),
	}
	if err := d.start(roundTrip); err != nil {
		_ = d.close()
		return nil, fmt.Errorf("mount %s with sshfs: %w", source, err)
	}
	return d, nil
}

func (d *sshfs) Hang() (resume func()) {
	d.gate.Lock()
	return sync.OnceFunc(d.gate.Unlock)
}

// Crash kills sshfs. The mount stays, and fails every call.
func (d *sshfs) Crash() {
	if d.client.Process != nil {
		_ = d.client.Process.Kill() // it may have exited
		<-d.exited
	}
}

func findServer() (string, error) {
	for _, location := range serverLocations {
		if _, err := os.Stat(location); err == nil {
			return location, nil
		}
	}
	return "", errors.New("sftp-server was not found: install sshfs and openssh-sftp-server")
}

func (d *sshfs) start(roundTrip time.Duration) error {
	var complaint bytes.Buffer
	d.client.Stderr = &complaint
	requests, err1 := d.client.StdoutPipe()
	toClient, err2 := d.client.StdinPipe()
	answers, err3 := d.server.StdoutPipe()
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	d.server.Stdin = requests
	if err := d.server.Start(); err != nil {
		return err
	}
	if err := d.client.Start(); err != nil {
		return err
	}
	go d.relay(answers, toClient, roundTrip)
	go func() {
		_ = d.client.Wait() // its complaint says more
		close(d.exited)
	}()
	for deadline := time.Now().Add(mountTimeout); !drive.IsNetwork(d.mountPoint); {
		select {
		case <-d.exited:
			return errors.New(strings.TrimSpace(complaint.String()))
		case <-time.After(5 * time.Millisecond):
			if time.Now().After(deadline) {
				return errors.New("it did not appear")
			}
		}
	}
	return nil
}

// relay delays each piece without limiting how many are under way.
func (d *sshfs) relay(from io.Reader, to io.Writer, delay time.Duration) {
	type piece struct {
		data []byte
		due  time.Time
	}
	line := make(chan piece, 4096)
	go func() {
		defer close(line)
		buffer := make([]byte, 256<<10)
		for {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			line <- piece{bytes.Clone(buffer[:n]), time.Now().Add(delay)}
		}
	}()
	for p := range line {
		time.Sleep(time.Until(p.due))
		d.gate.RLock()
		_, _ = to.Write(p.data) // a client that is gone needs no answer
		d.gate.RUnlock()
	}
}

func (d *sshfs) close() error {
	err := run("fusermount3", "-u", "-z", d.mountPoint)
	d.Crash()
	if d.server.Process != nil {
		_ = d.server.Process.Kill() // it may have exited
		_ = d.server.Wait()
	}
	return err
}
