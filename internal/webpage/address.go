package webpage

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

const secretLength = 26 // of rand.Text

// address is where the page is. The secret is part of the path, since a cookie would go to every port of this machine.
type address struct {
	Port   int    `json:"port"`
	Secret string `json:"secret"`
}

func (a address) url() string { return fmt.Sprintf("http://127.0.0.1:%d/%s/", a.Port, a.Secret) }

// listen takes the port that is asked for. Without one it takes the last, and moves on if that is taken.
func listen(opts Options) (net.Listener, address, error) {
	file, port := opts.AddressFile, opts.Port
	var last address
	if text, err := os.ReadFile(file); err != nil || json.Unmarshal(text, &last) != nil || len(last.Secret) < secretLength {
		last = address{}
	}
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", cmp.Or(port, last.Port)))
	if err != nil && port == 0 {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, last, problem.Setup("Stop the program that uses it, or give another with --port.", "%s cannot have port %d: %w", opts.Name, port, err)
	}
	now := address{Port: listener.Addr().(*net.TCPAddr).Port, Secret: last.Secret}
	if now.Port != last.Port { // whoever has the old port now is sent the old secret by open pages
		now.Secret = rand.Text()
		if err := now.save(file); err != nil {
			_ = listener.Close()
			return nil, last, problem.New("Make that folder writable.", "%s cannot keep its address: %w", opts.Name, err)
		}
	}
	return listener, now, nil
}

func (a address) save(file string) error {
	text, err := json.Marshal(a)
	if err := cmp.Or(err, os.MkdirAll(filepath.Dir(file), 0o700)); err != nil {
		return err
	}
	return store.Replace(file, bytes.NewReader(text), 0o600)
}
