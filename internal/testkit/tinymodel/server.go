package tinymodel

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// The variables that name the programs. Each needs an installation of its own: their libraries clash.
const (
	OllamaVariable      = "HYPERVIGILANT_TEST_OLLAMA"
	LlamaServerVariable = "HYPERVIGILANT_TEST_LLAMA_SERVER"
)

// Server is Ollama or llama-server on a loopback port, which it keeps across restarts.
type Server struct {
	Address string // host and port

	dir     string
	model   []byte
	program string
	cmd     *exec.Cmd
	done    chan struct{}
}

// NewServer keeps the model and all else in dir. The variable names the program.
func NewServer(variable, dir string, model []byte) (*Server, error) {
	s := &Server{dir: dir, model: model, program: os.Getenv(variable)}
	if s.program == "" {
		return nil, fmt.Errorf("%s is not set; `source .ci/tools` sets it", variable)
	}
	free, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s.Address = free.Addr().String()
	return s, errors.Join(free.Close(), os.MkdirAll(dir, 0o700), os.WriteFile(s.modelFile(), model, 0o600))
}

func (s *Server) modelFile() string { return filepath.Join(s.dir, "tiny.gguf") }

// Log is what the program has printed.
func (s *Server) Log() string {
	text, _ := os.ReadFile(filepath.Join(s.dir, "log"))
	return string(text)
}

// StartOllama serves with that window; 0 is Ollama's default.
func (s *Server) StartOllama(ctx context.Context, window int) error {
	cmd := s.command("serve")
	cmd.Env = append(cmd.Env, "OLLAMA_FLASH_ATTENTION=0") // on a CPU it is the slower way
	if window > 0 {
		cmd.Env = append(cmd.Env, "OLLAMA_CONTEXT_LENGTH="+strconv.Itoa(window))
	}
	return s.start(ctx, cmd, "/api/version")
}

// AddToOllama makes the model known under a name, with or without the means to call tools.
func (s *Server) AddToOllama(name string, tools bool) error {
	template, weights := toolsTemplate, s.model
	if !tools {
		// Ollama would run two models of the same bytes as one, under the name of the first.
		template, weights = plainTemplate, slices.Concat(s.model, make([]byte, alignment))
	}
	file := filepath.Join(s.dir, "Modelfile")
	text := fmt.Sprintf("FROM %s\nPARAMETER num_thread 1\nTEMPLATE \"\"\"%s\"\"\"\n", s.modelFile(), template)
	if err := errors.Join(os.WriteFile(file, []byte(text), 0o600), os.WriteFile(s.modelFile(), weights, 0o600)); err != nil {
		return err
	}
	if out, err := s.command("create", name, "--file", file).CombinedOutput(); err != nil {
		return fmt.Errorf("ollama create: %w: %s", err, out)
	}
	return nil
}

// StartLlamaServer serves the model under the name "tiny".
func (s *Server) StartLlamaServer(ctx context.Context, window int) error {
	host, port, _ := net.SplitHostPort(s.Address)
	return s.start(ctx, s.command("--offline", "--host", host, "--port", port, "--model", s.modelFile(), "--alias", "tiny",
		"--ctx-size", strconv.Itoa(window), "--parallel", "1", "--threads", "1", "--jinja"), "/health")
}

func (s *Server) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), s.program, args...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir, "OLLAMA_HOST=" + s.Address, "OLLAMA_NO_CLOUD=1"}
	return cmd
}

// start returns once a page answers.
func (s *Server) start(ctx context.Context, cmd *exec.Cmd, page string) error {
	s.Stop()
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	s.cmd, s.done = cmd, make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(s.done)
	}()
	for !s.answers(ctx, page) {
		select {
		case <-s.done:
			return fmt.Errorf("%s ended:\n%s", s.program, s.Log())
		case <-ctx.Done():
			return fmt.Errorf("%s does not answer:\n%s", s.program, s.Log())
		case <-time.After(50 * time.Millisecond):
		}
	}
	return nil
}

func (s *Server) answers(ctx context.Context, page string) bool {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+s.Address+page, nil)
	response, err := http.DefaultClient.Do(request)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

// Stop interrupts the program, so that Ollama ends its runner too.
func (s *Server) Stop() {
	if s.cmd == nil {
		return
	}
	_ = s.cmd.Process.Signal(os.Interrupt)
	select {
	case <-s.done:
	case <-time.After(20 * time.Second):
		_ = s.cmd.Process.Kill()
		<-s.done
	}
	s.cmd = nil
}
