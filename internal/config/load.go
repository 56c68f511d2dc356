package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hypervigilant/internal/problem"
)

// maxFileSize bounds a configuration or .env file.
const maxFileSize = 1 << 20

// ErrNotFound means that the project root has no configuration.
var ErrNotFound = errors.New("no " + FileName)

// File is a configuration file that is parsed, and not yet checked.
type File struct {
	source
	root   string
	text   []byte
	values map[string]any
}

// Read parses the named file. With no name it is hypervigilant.toml in root, else the legacy hypervigilant.json.
func Read(root, name string) (*File, error) {
	if name == "" {
		if name = Find(root); name == "" {
			return nil, problem.Setup("Run `hypervigilant init` there to create one.", "%w in %s", ErrNotFound, root)
		}
	}
	name, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	text, err := readText(name)
	if err != nil {
		return nil, problem.Setup("Give the path of a readable configuration file.", "cannot read the configuration: %w", err)
	}
	return Parse(root, name, text)
}

// Find returns the configuration file in root, or "" if there is none.
func Find(root string) string {
	for _, name := range []string{FileName, LegacyFileName} {
		file := filepath.Join(root, name)
		if _, err := os.Lstat(file); !errors.Is(err, fs.ErrNotExist) {
			return file
		}
	}
	return ""
}

// Parse is Read for text in memory. The name says whether it is TOML or legacy JSON.
func Parse(root, name string, text []byte) (*File, error) {
	src := source{file: name, legacy: strings.EqualFold(filepath.Ext(name), ".json")}
	values, err := src.parse(text)
	if err != nil {
		return nil, err
	}
	return &File{source: src, root: root, text: text, values: values}, nil
}

// Name is the file's path.
func (f *File) Name() string { return f.file }

// Project is the project's name. With StateDir it finds the personal settings, so both are read unchecked.
func (f *File) Project() string { return f.topText("project") }

// StateDir is state_dir, or its default.
func (f *File) StateDir() string { return cmp.Or(f.topText("state_dir"), DefaultStateDir) }

func (f *File) topText(key string) string {
	text, _ := f.Value(key).(string)
	return strings.TrimSpace(text)
}

// Config checks the file and fills in the defaults. The keys of personal, which may be nil, replace the file's.
func (f *File) Config(personal *File) (*Config, error) {
	merged, keys, err := f.with(personal)
	if err != nil {
		return nil, err
	}
	c := Default()
	c.File, c.Personal = f.file, keys
	if err := merged.decodeTable("", merged.values, reflect.ValueOf(c).Elem()); err != nil {
		return nil, err
	}
	_, c.Batching.Explicit = f.values["batching"]
	notify, _ := merged.values["notify"].(map[string]any)
	_, c.Notify.HasDesktop = notify["desktop"]
	// The shared file was written for another connection, and one person's choice can only narrow it.
	if slices.Contains(c.Personal, "connection") && c.DiffOnly() {
		c.Mode, c.Worktree.Enabled = ModeReview, false
	}
	if err := merged.check(f.root, c); err != nil {
		return nil, err
	}
	return c, nil
}

// readText reads a small file as UTF-8, whatever its byte-order mark.
func readText(file string) ([]byte, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return decodeText(file, f)
}

func decodeText(file string, raw io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(raw, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("%s is larger than 1 MiB", file)
	}
	return text, err
}

// withLF gives every line the same ending.
func withLF(text []byte) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))
}

// source is the file being read: it words errors in that file's spelling.
type source struct {
	file   string
	legacy bool // JSON, with keys in camelCase
}

func (s source) parse(text []byte) (values map[string]any, err error) {
	text = []byte(withLF(text))
	if s.legacy {
		err = json.Unmarshal(text, &values)
	} else {
		err = toml.Unmarshal(text, &values)
	}
	const cure = "Correct that line. Text needs double quotes, and the file must be UTF-8."
	if bad, ok := errors.AsType[toml.ParseError](err); ok {
		return nil, problem.Setup(cure, "%s:%d: not valid TOML: %s", s.file, bad.Position.Line, bad.Message)
	}
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(text[:bad.Offset], []byte("\n"))
		return nil, problem.Setup(cure, "%s:%d: not valid JSON: %w", s.file, line, err)
	}
	if err != nil {
		return nil, s.fail("Start from hypervigilant.example.toml.", "not a table of keys: %v", err)
	}
	return values, nil
}

func (s source) fail(cure, format string, args ...any) error {
	return problem.Setup(cure, "%s: %s", s.file, fmt.Sprintf(format, args...))
}

// spell writes a key as this file does.
func (s source) spell(key string) string {
	if !s.legacy {
		return key
	}
	words := strings.Split(key, "_")
	for i, word := range words[1:] {
		first := min(1, len(word))
		words[i+1] = strings.ToUpper(word[:first]) + word[first:]
	}
	return strings.Join(words, "")
}
