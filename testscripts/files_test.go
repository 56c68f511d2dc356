package testscripts

import (
	"flag"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
)

func init() {
	commands["config"] = writeConfig
	commands["save"] = saver(os.O_TRUNC)
	commands["append"] = saver(os.O_APPEND)
	commands["bytes"] = saveBytes
}

type table = map[string]any

func writeConfig(w *world, neg bool, args []string) {
	var file string
	var defaultBatching bool
	args = w.options(args, func(f *flag.FlagSet) {
		f.StringVar(&file, "file", "hypervigilant.toml", "")
		f.BoolVar(&defaultBatching, "default-batching", false, "")
	})
	w.need(!neg, "config [-file FILE] [-default-batching] [TOML | @FILE]...")

	connection := table{"backend": w.backend}
	if w.backend == "remote" {
		connection["url"], connection["shared_filesystem"] = w.Getenv("SERVER_URL"), true
	}
	config := table{"version": 1, "project": "test", "agent_id": w.Getenv("AGENT"), "connection": connection}
	if !defaultBatching {
		config["batching"] = table{"strategy": "immediate"}
	}
	for _, text := range args {
		if name, ok := strings.CutPrefix(text, "@"); ok {
			text = w.ReadFile(name)
		}
		var more table
		w.Check(toml.Unmarshal([]byte(os.Expand(text, w.Getenv)), &more))
		merge(config, more)
	}
	data, err := toml.Marshal(config)
	w.Check(err)
	w.write(file, os.O_TRUNC, string(data))
}

func merge(into, from table) {
	for key, value := range from {
		old, wasTable := into[key].(table)
		if more, isTable := value.(table); wasTable && isTable {
			merge(old, more)
		} else {
			into[key] = value
		}
	}
}

func saver(mode int) command {
	return func(w *world, neg bool, args []string) {
		w.need(!neg && len(args) > 1, "save|append FILE LINE...")
		w.write(args[0], mode, strings.Join(args[1:], "\n")+"\n")
	}
}

// saveBytes writes what a txtar file cannot hold.
func saveBytes(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 2, "bytes FILE TEXT")
	text, err := strconv.Unquote(`"` + args[1] + `"`)
	w.Check(err)
	w.write(args[0], os.O_TRUNC, text)
}

// write changes a file in place. It truncates afterwards, so that no watcher sees the file empty.
func (w *world) write(name string, mode int, text string) {
	path := w.MkAbs(name)
	w.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	if _, err := os.Lstat(path); err != nil {
		draft := filepath.Join(w.home, "draft")
		if os.WriteFile(draft, []byte(text), 0o644) == nil && os.Rename(draft, path) == nil {
			return
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode&os.O_APPEND, 0o644)
	w.Check(err)
	defer file.Close()
	_, err = file.WriteString(text)
	w.Check(err)
	if mode == os.O_TRUNC {
		w.Check(file.Truncate(int64(len(text))))
	}
}
