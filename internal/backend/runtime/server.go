package runtime

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"

	"hypervigilant/internal/problem"
)

// Agents says where a server keeps its agents: in a local store, or else in Letta Cloud.
type Agents struct {
	Store    string
	CloudKey string
}

// Server is an App Server of our own, which only we can reach.
type Server struct {
	*Process
	Address Address
	private privateDir
	gate    *gate // nil with a local store
}

// Serve starts a server on a free loopback port. ctx bounds only the start.
func (r Runtime) Serve(ctx context.Context, agents Agents) (*Server, error) {
	private, err := newPrivateDir(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot make a folder for the Letta server: %w", err)
	}
	s := &Server{Address: Address{Token: rand.Text(), WorkDir: private.work()}, private: private}

	backend, source := "local", []string{StoreVariable + "=" + agents.Store}
	if agents.Store == "" {
		if s.gate, err = openGate(ctx, agents.CloudKey); err != nil {
			s.release()
			return nil, err
		}
		backend, source = "api", s.gate.environment()
	}
	env := append(slices.Concat(inherited(agents.Store != ""), source),
		"LETTA_DISABLE_MODS=1", // an agent's memory may hold some
		"LETTA_CONFIG_DIR="+private.config(),
		"GIT_CEILING_DIRECTORIES="+private.path, // a home folder under git is not described to the model
		"LETTA_DISABLE_CRON_SCHEDULER=1", "LETTA_DISABLE_PERMISSION_WATCHERS=1", "LETTA_DISABLE_SKILL_WATCHERS=1")
	cmd := r.Command(context.WithoutCancel(ctx), env, append([]string{"--backend", backend}, ServerArgs("127.0.0.1:0", s.Address.Token)...)...)
	cmd.Dir = s.Address.WorkDir
	if s.Process, err = Listen(ctx, cmd); err != nil {
		s.release()
		return nil, problem.New("Run `hypervigilant runtime status`.", "the Letta server did not start: %w", err)
	}
	s.Address.URL = s.URL
	return s, nil
}

// ServerArgs are the arguments of a server on address that asks for token, unless that is empty.
func ServerArgs(address, token string) []string {
	args := []string{"server", "--listen", "ws://" + address}
	if token == "" {
		return args
	}
	return append(args, "--ws-auth", "capability-token", "--ws-token-sha256", fmt.Sprintf("%x", sha256.Sum256([]byte(token))))
}

// Close stops the server and removes its folder.
func (s *Server) Close() {
	s.Stop()
	s.release()
}

func (s *Server) release() {
	if s.gate != nil {
		s.gate.close()
	}
	s.private.remove()
}
