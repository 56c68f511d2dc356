package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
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

// Load reads the configuration of the project at root. With no file it is
// hypervigilant.toml in root, else the legacy hypervigilant.json.
func Load(root, file string) (*Config, error) {
	if file == "" {
		if file = Find(root); file == "" {
			return nil, problem.Setup("Run `hypervigilant init` there to create one.", "%w in %s", ErrNotFound, root)
		}
	}
	file, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	text, err := readText(file)
	if err != nil {
		return nil, problem.Setup("Give the path of a readable configuration file.", "cannot read the configuration: %w", err)
	}
	return Parse(root, file, text)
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

// Parse checks text as the configuration of the project at root. The name of
// its file says whether it is TOML or legacy JSON.
func Parse(root, file string, text []byte) (*Config, error) {
	src := source{file: file, legacy: strings.EqualFold(filepath.Ext(file), ".json")}
	values, err := src.parse(text)
	if err != nil {
		return nil, err
	}
	c := Default()
	c.File = file
	if err := src.decodeTable("", values, reflect.ValueOf(c).Elem()); err != nil {
		return nil, err
	}
	_, c.Batching.Explicit = values["batching"]
	if err := src.check(root, c); err != nil {
		return nil, err
	}
	return c, nil
}

// readText reads a small file as UTF-8, whatever its byte-order mark and line endings.
func readText(file string) ([]byte, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("%s is larger than 1 MiB", file)
	}
	return []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))), err
}

// source is the file being read: it words errors in that file's spelling.
type source struct {
	file   string
	legacy bool // JSON, with keys in camelCase
}

func (s source) parse(text []byte) (values map[string]any, err error) {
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
		words[i+1] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}
