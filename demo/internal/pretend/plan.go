package pretend

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"hypervigilant/demo/internal/patch"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/testkit/standin"
)

// Action is one tool call of a turn.
type Action struct {
	Call    standin.Step
	Success string // what its result starts with if it took effect
	Done    string // what the reply then says of it
}

// Edit replaces text in a file.
func Edit(path, old, replacement, done string) Action {
	return Action{standin.Use("Edit", map[string]string{"file_path": path, "old_string": old, "new_string": replacement}), "Changed", done}
}

// Report raises a finding at a line, also where another reviewer has raised one.
func Report(at patch.Line, severity, message, done string) Action {
	action := Suggest(at, severity, message, "")
	action.Done = done
	return action
}

// Suggest raises a finding with the text that should replace its line.
func Suggest(at patch.Line, severity, message, fix string) Action {
	arguments := map[string]any{"path": at.Path, "line": at.Number, "severity": severity, "message": message, "different": true}
	if fix != "" {
		arguments["fix"] = fix
	}
	return Action{Call: standin.Use(finding.ReportTool, arguments), Success: "Recorded"}
}

// Read fetches a file, whose numbered lines are then among the request's results.
func Read(path string) Action {
	return Action{Call: standin.Use("Read", map[string]string{"file_path": path})}
}

// Act makes the next of a turn's calls. After the last, or one that is refused, it replies with what was done.
func Act(r standin.Request, opening string, actions []Action, otherwise string) standin.Step {
	var done []string
	results := r.Results()
	for i, action := range actions {
		if i == len(results) {
			return action.Call
		}
		if !strings.HasPrefix(results[i], action.Success) {
			done = append(done, action.Call.Calls[0].Name+" was refused, so I stopped.")
			break
		}
		if action.Done != "" {
			done = append(done, action.Done)
		}
	}
	return Say(opening + " " + cmp.Or(strings.Join(done, " "), otherwise))
}

var (
	word      = regexp.MustCompile(`\pL+`)
	spellings = map[string]string{"teh": "the", "recieve": "receive", "wich": "which", "adn": "and"} //nolint:misspell // they are meant
)

// Respell corrects the few misspellings that the stand-in knows, and names them.
func Respell(text string) (corrected string, fixes []string) {
	corrected = word.ReplaceAllStringFunc(text, func(found string) string {
		right, wrong := spellings[found]
		if !wrong {
			return found
		}
		fixes = append(fixes, fmt.Sprintf("%q to %q", found, right))
		return right
	})
	return corrected, fixes
}

// Proofread is the edit that a line needs, if any.
func Proofread(line patch.Line) []Action {
	corrected, fixes := Respell(line.Text)
	if fixes == nil {
		return nil
	}
	return []Action{Edit(line.Path, line.Text, corrected, "I changed "+strings.Join(fixes, " and ")+".")}
}
