package inbox

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestFileTextPassesTheMasksAndTheAccessCheck(t *testing.T) {
	f := offline(t, "a.md", "password: Lantern1984!\nWater teh plants.\n", "b.md", "Private wrods.\n")
	a := f.report(report{"a.md", 2, "error", "A typo.", "Water the plants."})
	b := f.report(report{"b.md", 1, "note", "Another slip.", "Private words."})
	address, _ := serve(t, t.TempDir(), f.Project)
	holds(t, get(address), "[masked secret]", "!Lantern", ">teh</mark>", ">the</mark>", "wrods")
	holds(t, f.post(address+"do/apply", "id", a, "fix", digest("Water the plants.")), "Fixed a.md:2")
	holds(t, f.post(address+"do/apply", "id", b, "fix", digest("Private words.")), "Fixed b.md:1")
	holds(t, get(address+"timeline"), "[masked secret]", "!Lantern", ">teh</mark>", "wrods")

	f.Git("rm", "--cached", "b.md")
	f.Write(".gitignore", "b.md\n")
	for _, view := range []string{"timeline", "?state=closed"} {
		holds(t, get(address+view), "ignored by git", "!Private", "!wrods")
	}
}

func TestALinkOutOfTheProjectIsNotFollowed(t *testing.T) {
	f := offline(t, "a.md", "Water teh plants.\n")
	f.report(report{"a.md", 1, "error", "A typo.", ""})
	f.Write("../outside.md", "Water teh plants.\nPrivate.\n")
	f.Must(os.Remove(f.Path("a.md")))
	f.Must(os.Symlink("../outside.md", f.Path("a.md")))
	address, _ := serve(t, t.TempDir(), f.Project)
	holds(t, get(address), "A typo.", "!Private.")
}

func TestAloneFollowsTheConfiguration(t *testing.T) {
	f := offline(t)
	projects, valid := Alone(f.Engine, quiet), f.Read("hypervigilant.toml")
	f.Write("hypervigilant.toml", "nonsense")
	if p := projects()[0]; p.Engine != nil || p.Trouble == "" {
		t.Errorf("an invalid configuration gives %+v", p)
	}
	f.Write("hypervigilant.toml", "exclude = ['private/**']\n"+valid)
	holds(t, fmt.Sprint(projects()[0].Engine.Project().Config.Exclude), "private/**")
}

func TestOnlyTheFixThatWasShownIsApplied(t *testing.T) {
	f := offline(t, "a.md", "\uFEFFTitle\r\nWater teh plants.\r\n")
	id := f.report(report{"a.md", 2, "error", "A typo.", "Water the plants."})
	address, _ := serve(t, t.TempDir(), f.Project)
	holds(t, get(address), ">teh</mark> plants.</td>", ">Title</td>", digest("Water the plants."))
	holds(t, f.post(address+"do/apply", "id", id, "fix", digest("An earlier fix.")), `"failed":true`, "Nothing was written")
	holds(t, f.post(address+"do/undo", "id", "0"), "there is no turn")
	holds(t, f.Read("a.md"), "teh")
}

func TestFindingsArePagedAndFiltered(t *testing.T) {
	f := offline(t)
	for i := range pageSize + 2 {
		path := fmt.Sprintf("n%02d.md", i)
		f.Write(path, "Text of "+path+"\n")
		f.report(report{path, 1, []string{"error", "note"}[i%2], "Unclear.", ""})
	}
	address, _ := serve(t, t.TempDir(), f.Project)
	for query, want := range map[string]int{"": pageSize, "page=2": 2, "page=99": 2, "page=-1": pageSize, "severity=note": 11,
		"q=UNCLEAR+n07": 1, "q=nothing": 0, "state=closed": 0, "project=gone": 0} {
		if got := strings.Count(get(address+"?"+query), "<article"); got != want {
			t.Errorf("?%s has %d findings, want %d", query, got, want)
		}
	}
}

func TestOneProjectsTroubleStaysItsOwn(t *testing.T) {
	f := offline(t, "a.md", "One.\n")
	f.report(report{"a.md", 1, "error", "Unclear.", ""})
	broken := Project{Name: "lost", Root: "/lost", Trouble: "the folder is missing"}
	address, _ := serve(t, t.TempDir(), broken, f.Project)
	for _, view := range []string{"", "timeline", "lessons", "status"} {
		holds(t, get(address+view), "the folder is missing", "(1) Inbox", "</html>")
	}
	holds(t, get(address+"?project="+broken.Key()), "!No open findings")
	holds(t, f.post(address+"do/ask", "project", broken.Key(), "text", "Hello"), "lost cannot be opened")
}

func TestARefusedEditLeavesTheLesson(t *testing.T) {
	f := offline(t)
	lesson, _, err := f.Engine.Teach(t.Context(), "Keep it short.", "")
	f.Must(err)
	address, _ := serve(t, t.TempDir(), f.Project)
	holds(t, f.post(address+"do/reword", "id", lesson.ID, "text", strings.Repeat("long ", 300)), "at most 1000 bytes")
	holds(t, f.post(address+"do/reword", "id", lesson.ID, "text", "Keep it short."), "Lesson saved")
	holds(t, get(address+"lessons"), "Keep it short.")
	holds(t, f.post(address+"do/reword", "id", lesson.ID, "text", "Be brief.", "for", "docs/**"), "Lesson saved")
	holds(t, get(address+"lessons"), "Be brief.", "docs/**", "!Keep it short.")
}
