package testscripts

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

func init() { commands["first-review"] = restoreFirstReview }

// restoreFirstReview gives the script's server a review as the first release left it. fixtures/first-review/make.txtar says how.
func restoreFirstReview(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 0 && w.rig != suite.rig, "first-review, after server private")
	fixture, err := txtar.ParseFile(filepath.Join("fixtures", "first-review", "conversation.txtar"))
	w.Check(err)
	fill := strings.NewReplacer("@WORK@", w.work, "@AGENT@", w.Getenv("AGENT"))
	w.rig.Stop()
	for _, file := range fixture.Files {
		w.write(filepath.Join(w.rig.Store, file.Name), os.O_TRUNC, fill.Replace(string(file.Data)))
	}
	w.Check(w.rig.Start(context.Background()))
}
