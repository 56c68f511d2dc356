// Package uitest plays a person at a real pseudo-terminal.
package uitest

import (
	"io"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"
)

// Screen is both ends of a pseudo-terminal.
type Screen struct {
	TTY *os.File // what the program reads and writes

	t        testing.TB
	keyboard *os.File
	mu       sync.Mutex
	text     strings.Builder
	read     int // how much of text Expect has passed
}

// New opens a screen that closes with the test.
func New(t testing.TB) *Screen {
	t.Helper()
	keyboard, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	s := &Screen{TTY: tty, t: t, keyboard: keyboard}
	go func() { _, _ = io.Copy(s, keyboard) }()
	t.Cleanup(func() {
		_ = tty.Close()
		_ = keyboard.Close()
	})
	return s
}

// Write records what the program printed.
func (s *Screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

// String is everything shown so far.
func (s *Screen) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// Type presses keys.
func (s *Screen) Type(keys string) {
	s.t.Helper()
	if _, err := s.keyboard.WriteString(keys); err != nil {
		s.t.Fatal(err)
	}
}

// Expect waits for text to show after whatever was expected last.
func (s *Screen) Expect(text string) {
	s.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		if at := strings.Index(s.String()[s.read:], text); at >= 0 {
			s.read += at + len(text)
			return
		}
	}
	s.t.Fatalf("waited for %q on:\n%s", text, s)
}

// Answer waits for a question and types a line.
func (s *Screen) Answer(question, line string) {
	s.t.Helper()
	s.Expect(question)
	s.Type(line + "\n")
}
