package engine

import (
	"context"
	"embed"
	"io/fs"
	"os"
	"path"

	"hypervigilant/engine/intake"
	"hypervigilant/internal/store"
)

// baseOf says where a job's conventions and attributes are read: see deliver.Workspace.Base.
func baseOf(ctx context.Context, checkout *intake.Folder, job *store.Job) func(string) fs.FS {
	folder, repo := os.DirFS(checkout.Root), checkout.Repo
	if repo == nil {
		return func(string) fs.FS { return folder }
	}
	trusted, err := repo.Trusted(ctx, folder)
	if err != nil { // a repository that cannot be read is no reason to keep changes back
		return func(string) fs.FS { return embed.FS{} }
	}
	if job.Trigger != store.Commit {
		return trusted
	}
	var parent fs.FS = embed.FS{}
	if commit, err := repo.Info(ctx, job.Commit); err == nil && len(commit.Parents) > 0 {
		if tree, err := repo.Tree(ctx, commit.Parents[0]); err == nil {
			parent = tree
		}
	}
	return func(name string) fs.FS {
		if path.Base(name) == ".gitattributes" {
			return parent
		}
		return trusted(name)
	}
}
