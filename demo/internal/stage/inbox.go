package stage

import (
	"bufio"
	"cmp"
	"errors"
	"os"
	"strings"

	"github.com/pkg/browser"

	"hypervigilant/internal/ui"
	"hypervigilant/internal/webpage"
)

// Inbox serves the project's inbox until Ctrl-C, so it is the last thing that a demo does.
func (s *Stage) Inbox(inBrowser bool) error {
	s.Show(program, "inbox")
	cmd := s.command(s.Ctx, []string{"inbox", "--no-open"})
	cmd.Stderr = os.Stdout
	output, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	lines := bufio.NewReader(output)
	if address, err := lines.ReadString('\n'); err == nil { // else it has said why
		s.Term.Printf("Open %s\n", ui.Cyan(strings.TrimSpace(address)))
		if inBrowser {
			go s.browse(strings.TrimSpace(address))
		}
	}
	_, _ = lines.WriteTo(os.Stdout) // until it ends
	return cmp.Or(cmd.Wait(), errors.New("the inbox has stopped"))
}

// browse first brings the person's own environment back: the stand-in's has another home folder, and no network.
func (s *Stage) browse(address string) {
	os.Clearenv()
	for _, pair := range s.userEnv {
		name, value, _ := strings.Cut(pair, "=")
		_ = os.Setenv(name, value) // Windows lists some that have no name
	}
	ticket, err := webpage.Ticket(s.Ctx, address)
	if err == nil {
		err = browser.OpenURL(ticket)
	}
	if err != nil {
		s.Say("No browser could be started. Open the address yourself.")
	}
}
