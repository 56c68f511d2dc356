// Cloud-local-device proves that an agent in Letta Cloud reads files on this machine.
package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"hypervigilant/demo/internal/patch"
	"hypervigilant/demo/internal/pretend"
	"hypervigilant/demo/internal/stage"
	"hypervigilant/internal/config"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
	"hypervigilant/internal/testkit/standin"
	"hypervigilant/internal/ui"
)

const (
	requestFile = "request.md"
	markerFile  = "local-only/marker.txt"
	keys        = `mode = "review"
include = ["` + requestFile + `"]
instructions = "Use Read on the file that ` + requestFile + ` names, and reply with its exact text."
`
)

type proof struct {
	stage.Agent `embed:""`
	Model       string `placeholder:"HANDLE" help:"The model for the conversation. The default is the agent's own."`
	Keep        bool   `help:"Keep the folder, and do not archive the conversation."`

	marker string
}

func main() {
	stage.Main("cloud-local-device", "Has a Cloud agent read a random marker from a local file that is not watched.", &proof{marker: rand.Text()})
}

func (p *proof) Play(s *stage.Stage) error {
	s.Title("Cloud agent, local device", "The agent lives in Letta Cloud, and its tools run here. A marker that only this machine knows proves it.")
	if err := s.Cast(&p.Agent, think); err != nil {
		return err
	}
	if p.Backend() != config.BackendCloud {
		s.Say("This agent is local, so the run only shows the steps. Pass a Cloud agent's --agent-id for the proof.")
	}
	if err := s.Steps(p.prepare, p.preview); err != nil {
		return err
	}
	return errors.Join(p.ask(s), p.clearUp(s))
}

var quotedPath = regexp.MustCompile("`([^`]+)`")

// think reads the file that the diff names, and repeats the last word of what it got.
func think(r standin.Request) standin.Step {
	if results := r.Results(); len(results) > 0 {
		text := strings.TrimSpace(results[0])
		return pretend.Say("The file holds " + text[strings.LastIndexAny(text, " \t")+1:])
	}
	added, _ := patch.Lines(r.Prompt())
	for _, line := range added {
		if path := quotedPath.FindStringSubmatch(line.Text); path != nil {
			return pretend.Read(path[1]).Call
		}
	}
	return pretend.Say("The diff names no file.")
}

func (p *proof) prepare(s *stage.Stage) error {
	s.Keep = p.Keep
	s.Scene("Put a random marker in a file that is not watched")
	s.Term.Printf("%s holds %s\n", markerFile, ui.Bold(p.marker))
	more := keys
	if p.Model != "" {
		more += fmt.Sprintf("model = %q\n", p.Model)
	}
	return s.Enter("device", map[string]string{
		config.FileName: p.Config("cloud-local-device", more),
		requestFile:     "What does `" + markerFile + "` hold?\n",
		markerFile:      p.marker + "\n",
	})
}

func (p *proof) preview(s *stage.Stage) error {
	s.Scene("The message does not hold it")
	s.Show("hypervigilant", "scan", "--dry-run")
	message, err := s.Output("scan", "--dry-run")
	s.Term.Printf("%s\n", ui.Text(strings.TrimSpace(string(message))))
	if strings.Contains(string(message), p.marker) {
		return errors.New("the marker is in the message, so a reply would prove nothing")
	}
	return err
}

func (p *proof) ask(s *stage.Stage) error {
	s.Scene("The reply does")
	if err := s.Run("scan"); err != nil {
		return err
	}
	var turns []store.Turn
	if err := s.JSON(&turns, "log"); err != nil {
		return err
	}
	if len(turns) == 0 || !strings.Contains(turns[0].Reply, p.marker) {
		return problem.New("Try a model that is good with tools: --model HANDLE.", "the reply does not hold the marker")
	}
	s.Term.Printf("%s The reply holds the marker, so the agent's Read ran on this machine.\n", ui.Green("Verified."))
	return nil
}

// clearUp also follows a failure, which leaves a conversation as well.
func (p *proof) clearUp(s *stage.Stage) error {
	ids, err := s.Conversations()
	if p.Keep {
		s.Say("Kept %s", strings.Join(append([]string{s.Dir}, ids...), " and "))
	}
	if p.Keep || len(ids) == 0 {
		return err
	}
	return s.Connect(&p.Agent, func(client *letta.Client) error {
		for _, id := range ids {
			if err := client.Archive(s.Ctx, id); err != nil {
				return fmt.Errorf("cannot archive the conversation %s: %w", id, err)
			}
			s.Say("Archived the conversation %s.", id)
		}
		return nil
	})
}
