package testscripts

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	archivedPaths = regexp.MustCompile(`\n\t\tHEAD (.*)\n`)
	code          = regexp.MustCompile("(?s)\n```.*?\n```")
	link          = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	heading       = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor   = regexp.MustCompile(`[^\w -]`)
)

// An archive has only some of the repository's files, so a link can be dead there alone.
func TestTheArchivedManualHasNoDeadLink(t *testing.T) {
	read := func(name string) string {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		return code.ReplaceAllString(string(text), "")
	}
	var archived []string
	for name := range strings.FieldsSeq(archivedPaths.FindStringSubmatch(read("../scripts/dist"))[1]) {
		itself, _ := filepath.Glob(filepath.Join("..", name))
		inside, _ := filepath.Glob(filepath.Join("..", name, "*"))
		archived = slices.Concat(archived, itself, inside)
	}
	links := 0
	for _, page := range archived {
		if filepath.Ext(page) != ".md" {
			continue
		}
		for _, found := range link.FindAllStringSubmatch(read(page), -1) {
			links++
			target, anchor := page, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			if !slices.Contains(archived, target) || anchor != "" && !slices.Contains(anchorsIn(read(target)), anchor) {
				t.Errorf("%s: %s leads nowhere in an archive", page, found[0][1:])
			}
		}
	}
	if links == 0 {
		t.Error("no link was found")
	}
}

func anchorsIn(page string) (anchors []string) {
	for _, found := range heading.FindAllStringSubmatch(page, -1) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-"))
	}
	return anchors
}
