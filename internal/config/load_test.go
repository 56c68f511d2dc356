package config

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"hypervigilant/internal/change"
	"hypervigilant/internal/problem"
)

const (
	required = "version = 1\nproject = \"p\"\nagent_id = \"agent-1\"\n"
	remote   = required + "mode = \"review\"\n[connection]\nbackend = \"remote\"\n"
	rule     = "[[prompt_rules]]\nname = \"a\"\nmatch = [\"src/\"]\nprompt = \"Look.\"\n"
)

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, name, text string) (*Config, error) {
	t.Helper()
	root := t.TempDir()
	write(t, root, name, text)
	return readAndCheck(root, "")
}

func mustLoad(t *testing.T, name, text string) *Config {
	t.Helper()
	c, err := load(t, name, text)
	if err != nil {
		t.Fatal(err)
	}
	c.File = ""
	return c
}

// wantSetup checks for a configuration error whose text or cure holds each of want.
func wantSetup(t *testing.T, err error, want ...string) {
	t.Helper()
	if !problem.IsSetup(err) || problem.Cure(err) == "" {
		t.Errorf("want a setup error with a cure and %q, got %v", want, err)
		return
	}
	said := err.Error() + " " + problem.Cure(err)
	for _, part := range want {
		if !strings.Contains(said, part) {
			t.Errorf("%q lacks %q", said, part)
		}
	}
	if strings.Contains(said, "hunter2") {
		t.Errorf("%q quotes a secret", said)
	}
}

// savedForms spells text in the ways that editors save it.
func savedForms(t *testing.T, text string) map[string]string {
	t.Helper()
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	forms := map[string]string{"crlf": crlf, "cr": strings.ReplaceAll(text, "\n", "\r"), "bom": "\ufeff" + text, "no final newline": strings.TrimSpace(text)}
	for name, order := range map[string]unicode.Endianness{"utf-16le": unicode.LittleEndian, "utf-16be": unicode.BigEndian} {
		wide, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf)
		if err != nil {
			t.Fatal(err)
		}
		forms[name] = wide
	}
	return forms
}

func TestEveryWayOfSavingGivesOneConfiguration(t *testing.T) {
	files := map[string]string{
		FileName: required + "instructions = \"\"\"\nCafé\nau lait\"\"\"\n[batching]\ndelay_ms = 0\n[polling]\nmax_cpu_percent = 0.5\n" + rule,
		LegacyFileName: `{"version": 1, "project": "p", "agentId": "agent-1", "instructions": "Café\nau lait",
			"batching": {"delayMs": 0}, "polling": {"maxCpuPercent": 0.5},
			"promptRules": [{"name": "a", "match": ["src/"], "prompt": "Look."}]}`,
	}
	want := mustLoad(t, FileName, files[FileName])
	if want.Instructions != "Café\nau lait" || want.Batching != (Batching{Debounce, 0, 5000, 2000, true}) || want.Polling.MaxCPUPercent != 0.5 {
		t.Fatalf("got %+v", want)
	}
	for name, text := range files {
		for form, saved := range savedForms(t, text) {
			if got := mustLoad(t, name, saved); !reflect.DeepEqual(got, want) {
				t.Errorf("%s, %s: got %+v", name, form, got)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "version is missing",
		"version = 2":                       "version 2 is not supported",
		"version = 1\nproject = \" \"":      "project is blank",
		required + "mode = review":          ":4: not valid TOML",
		required + "model = \"caf\xe9\"":    "UTF-8",
		required + "inclde = []":            `"inclde" Did you mean "include"?`,
		required + "Mode = 'edit'":          `Did you mean "mode"?`,
		required + "stateDir = 'x'":         `Did you mean "state_dir"?`,
		required + "zzz = 1":                "Use one of: version, project",
		required + "backend = 'local'":      "into the table connection",
		required + "[tools]\nmode = 'edit'": "to the top level",
		required + "[batching]\ndelay = 1":  `"batching.delay" Did you mean "delay_ms"?`,
		required + "routing = 'per_file'":   `Did you mean "per-file"?`,
		required + "include = '*.md'":       "include must be a list, not text",
		required + "include = []":           "include is empty",
		required + "include = ['a', 1]":     "include[2] must be text, not a number",
		required + "exclude = ['!a']":       `exclude: glob "!a" uses negation`,
		required + "connection = 'local'":   "connection must be a table",
		required + "[prompt_rules]":         "[[prompt_rules]]",

		required + "respect_gitignore = 'no'":         "must be true or false, not text",
		required + "max_scan_files = '5'":             "must be a number, not text",
		required + "max_scan_files = 0":               "max_scan_files cannot be 0",
		required + "max_scan_files = 1.5":             "whole number",
		required + "[polling]\nmax_cpu_percent = nan": "must be a number",
		required + "[polling]\nmax_cpu_percent = 101": "from 0 to 100",
		required + "[batching]\ndelay_ms = 1e18":      "delay_ms cannot be",
		required + "[worktree]\nbranch_prefix='a b'":  "cannot start a git branch",
		required + "state_dir = '.'":                  "root or above",
		required + "state_dir = 'x/../..'":            "root or above",
		required + "state_dir = '/'":                  "root or above",
		required + "state_dir = '~/state'":            "not expanded",

		strings.Replace(required, "agent-1", PlaceholderAgent, 1):         "agent_id is still agent-REPLACE-ME",
		strings.Replace(required, "agent-1", cloudKeyPrefix+"hunter2", 1): "holds an API key",

		required + "[tools]\nask = ['Bash']":                            `"Bash" cannot be offered`,
		required + "[tools]\nask = ['viewimage']":                       `Did you mean "ViewImage"?`,
		required + "[tools]\nauto_allow = ['Edit']":                     "Edit is managed",
		required + "[tools]\nauto_allow = ['TaskGet']\nask=['TaskGet']": "in both",
		required + rule + rule:                                          `prompt_rules[2].name "a" is used twice`,
		required + rule + "events = ['changed']":                        `Did you mean "change"?`,
		required + "[[prompt_rules]]\nname = 'a'":                       "prompt_rules[1].match is missing",

		required + "[connection]\nurl = 'ws://localhost'": "for the remote backend, not cloud",
		remote:                                  "needs connection.url",
		remote + "url = 'localhost:4500'":       "not a ws, wss, http or https URL",
		remote + "url = 'wss://u:hunter2@h'":    "user, query or fragment",
		remote + "url = 'wss://h/?t=hunter2'":   "user, query or fragment",
		remote + "url = 'wss://h/#'":            "user, query or fragment",
		remote + "url = 'ws://127.0.0.1.test'":  "needs TLS",
		remote + "url = 'https://example.test'": "auth_token_env is needed",

		remote + "url = 'wss://h'\nauth_token_env = 'a-hunter2'":            "not the name of a variable",
		remote + "url = 'ws://[::1]:1'\n[worktree]\nenabled = true":         "worktree.enabled needs",
		strings.Replace(remote, "review", "edit", 1) + "url = 'ws://[::1]'": "mode must be review",
	} {
		_, err := load(t, FileName, text)
		wantSetup(t, err, FileName, want)
	}
}

func TestLegacyErrorsUseLegacySpelling(t *testing.T) {
	for text, want := range map[string]string{
		`{"version": 1, "project": "p"}`:                                 "agentId is missing",
		`{"agent_id": "a"}`:                                              `Did you mean "agentId"?`,
		`{"version": 1, "project": null}`:                                "must be text, not null",
		`{"version": 1, "project": "p", "agentId": "a", "stateDir":"."}`: "stateDir",
		"{\n\"version\": 1,\n}":                                          ":3: not valid JSON",
		`[]`:                                                             "not a table",
		"":                                                               "not valid JSON",
	} {
		_, err := load(t, LegacyFileName, text)
		wantSetup(t, err, LegacyFileName, want)
	}
}

func TestWhichFileIsRead(t *testing.T) {
	root := t.TempDir()
	if _, err := readAndCheck(root, ""); !errors.Is(err, ErrNotFound) {
		t.Errorf("got %v", err)
	}
	_, err := readAndCheck(root, filepath.Join(root, "other.toml"))
	wantSetup(t, err, "other.toml")

	write(t, root, LegacyFileName, "broken")
	write(t, root, FileName, required)
	if c, err := readAndCheck(root, ""); err != nil || c.File != filepath.Join(root, FileName) || c.Batching.Explicit {
		t.Errorf("got %+v, %v", c, err)
	}
	write(t, root, FileName, required+strings.Repeat("\n", maxFileSize))
	_, err = readAndCheck(root, "")
	wantSetup(t, err, "larger than")
}

func TestStateDirLinkedToTheRootIsRefused(t *testing.T) {
	root := t.TempDir()
	if err := os.Symlink(".", filepath.Join(root, DefaultStateDir)); err != nil {
		t.Fatal(err)
	}
	write(t, root, FileName, required)
	_, err := readAndCheck(root, "")
	wantSetup(t, err, "root or above")
}

func TestAToolNamedTwiceIsOfferedOnce(t *testing.T) {
	c := mustLoad(t, FileName, required+"[tools]\nauto_allow = ['ViewImage', 'ViewImage']")
	if !slices.Equal(c.Tools.AutoAllow, []string{ViewImage}) {
		t.Errorf("got %v", c.Tools)
	}
}

func TestRuleApplies(t *testing.T) {
	all := mustLoad(t, FileName, required+rule).PromptRules[0]
	adds := mustLoad(t, FileName, required+rule+"events = ['add']").PromptRules[0]
	if !all.Applies("src/a", change.Delete) || all.Applies("a", change.Add) || !adds.Applies("src/a", change.Add) || adds.Applies("src/a", change.Edit) {
		t.Errorf("got %+v and %+v", all, adds)
	}
}

func readAndCheck(root, name string) (*Config, error) {
	f, err := Read(root, name)
	if err != nil {
		return nil, err
	}
	return f.Config(nil)
}
