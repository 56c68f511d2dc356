package testscripts

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

func init() { commands["first-release"], commands["sql"] = restoreFirstRelease, runSQL }

// restoreFirstRelease sets $WORK/repo up as the first release left it. fixtures/first-release/make.txtar says how.
func restoreFirstRelease(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 0, "first-release")
	work, err := filepath.EvalSymlinks(w.work)
	w.Check(err)
	fill := strings.NewReplacer("@WORK@", work, "@AGENT@", w.Getenv("AGENT"), "@SERVER_URL@", w.Getenv("SERVER_URL"), "@BIN@", binDir())
	fixture, err := filepath.Abs(filepath.Join("fixtures", "first-release"))
	w.Check(err)
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(fixture, name))
		w.Check(err)
		return fill.Replace(string(text))
	}
	w.Check(w.Exec("sh", "-ec", `cd "$WORK"; git init -q repo; cd repo; git fast-import --quiet <"$0"; git reset -q --hard
		branch=$(git for-each-ref --format='%(refname:short)' refs/heads/hypervigilant)
		tree=.hypervigilant-worktrees/repo/hypervigilant-${branch#*/}
		git worktree add -q "../$tree" "$branch"; ln -s "$tree" ../tree
		echo 'a save that waits' >>../tree/b.md`, filepath.Join(fixture, "history.fast-export")))
	for _, file := range txtar.Parse([]byte(read("files.txtar"))).Files {
		path := filepath.Join(work, "repo", file.Name)
		w.write(path, os.O_TRUNC, string(file.Data))
		if strings.HasPrefix(file.Name, ".git/hooks/") {
			w.Check(os.Chmod(path, 0o755))
		}
	}
	runSQL(w, false, []string{filepath.Join(work, "repo", ".hypervigilant", "state.db"), read("state.sql")})
}

func runSQL(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 2, "sql FILE STATEMENTS")
	db, err := sql.Open("sqlite", w.MkAbs(args[0]))
	w.Check(err)
	_, err = db.Exec(args[1])
	w.Check(err)
	w.Check(db.Close())
}
