package config

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func parsed(t *testing.T, name, text string) *File {
	t.Helper()
	f, err := Parse(t.TempDir(), name, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

var edits = []struct {
	before string
	set    Setting
	after  string
}{
	{"# top\nmode = 'edit' # why\nmodel = 'a#b'", Setting{"mode", "review"}, "# top\nmode = \"review\" # why\nmodel = 'a#b'\n"},
	{"model = 'a#b'\r\n", Setting{"model", "c"}, "model = \"c\"\r\n"},
	{"version = 1\n\n# about\n[limits]\nmodel = 2\n", Setting{"model", "c"}, "version = 1\nmodel = \"c\"\n\n# about\n[limits]\nmodel = 2\n"},
	{"include = [ # one\n 'a]', # two\n]\n", Setting{"include", []string{"b"}}, "# one\n# two\ninclude = [\"b\"]\n"},
	{"instructions = '''\nmode = 1\n[connection]\n'''\n", Setting{"mode", "edit"}, "instructions = '''\nmode = 1\n[connection]\n'''\nmode = \"edit\"\n"},
	{"[connection] # far\n\n[limits]\n", Setting{"connection.url", "u"}, "[connection] # far\nurl = \"u\"\n\n[limits]\n"},
	{"[connection]\n\"url\" = 'u'\n", Setting{"connection.url", nil}, "[connection]\n# \"url\" = 'u'\n"},
	{"connection.backend = 'b'\n[limits]\n", Setting{"connection.url", "u"}, "connection.backend = 'b'\nconnection.url = \"u\"\n[limits]\n"},
	{"connection = { url = 'o', n = 1 } # c\n", Setting{"connection.url", "u"}, "# c\nconnection.n = 1\nconnection.url = \"u\"\n"},
	{"[[prompt_rules]]\nname = 'a'\n", Setting{"worktree.enabled", true}, "[[prompt_rules]]\nname = 'a'\n\n[worktree]\nenabled = true\n"},
}

func TestEditKeepsAllElse(t *testing.T) {
	for _, e := range edits {
		got, err := parsed(t, FileName, e.before).Edited([]Setting{e.set})
		if err != nil {
			t.Errorf("%q: %v", e.before, err)
		} else if string(got.Text()) != e.after {
			t.Errorf("%q\n got %q\nwant %q", e.before, got.Text(), e.after)
		}
	}
}

func FuzzEdit(f *testing.F) {
	for _, e := range edits {
		f.Add(e.before)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Parse("", FileName, []byte(text))
		if err != nil || strings.Contains(text, "nan") { // NaN is not equal to itself
			return
		}
		got, err := file.Edited([]Setting{{"model", "m"}, {"connection.url", "u"}})
		if err != nil {
			return // such as a table named model: the file is left as it is
		}
		want, connection := map[string]any{}, map[string]any{}
		old, _ := file.values["connection"].(map[string]any)
		maps.Copy(want, file.values)
		maps.Copy(connection, old)
		want["model"], want["connection"], connection["url"] = "m", connection, "u"
		if !reflect.DeepEqual(got.values, want) {
			t.Errorf("%q became %q", text, got.Text())
		}
	})
}

func TestPersonalSettingsReplaceWholeKeys(t *testing.T) {
	personal := parsed(t, "personal.toml", "agent_id = 'mine'\n[connection]\nbackend = 'local'\nrequest_timeout_ms = 7\n")
	for name, text := range map[string]string{
		FileName:       remote + "url = 'ws://localhost:1'\n",
		LegacyFileName: `{"version": 1, "project": "p", "connection": {"backend": "remote", "url": "ws://localhost:1"}}`,
	} {
		c, err := parsed(t, name, text).Config(personal)
		if err != nil {
			t.Fatal(err)
		}
		if c.AgentID != "mine" || c.Connection.URL != "" || c.Connection.RequestTimeout != 7 || !slices.Equal(c.Personal, []string{"agent_id", "connection"}) {
			t.Errorf("%s: got %+v", name, c)
		}
	}
	_, err := parsed(t, FileName, required).Config(parsed(t, "personal.toml", "exclude = []"))
	wantSetup(t, err, "personal.toml", "not a personal setting")
}

func TestPinsHoldOnlyWhatDiffersFromTheDefault(t *testing.T) {
	c := mustLoad(t, FileName, required+"instructions = 'x'\nmode = 'edit'\n[tools]\nask = []\nopen = ['a']\n[limits]\nsteps_per_turn = 2")
	want := Pins{"agent_id": `"agent-1"`, "tools.open": `["a"]`, "limits.steps_per_turn": "2"}
	if got := c.Pins(); !maps.Equal(got, want) || got.Value("mode") != `"edit"` {
		t.Errorf("got %v", got)
	}
}

func TestEveryCommandIsPinnedAsOne(t *testing.T) {
	type check struct {
		Command string `key:"command" pin:"command"`
		Seconds int    `key:"seconds"`
	}
	got := pinned(&struct {
		Check check `key:"check"`
	}{check{Command: "a && b"}})
	if !maps.Equal(got, map[string]pin{"check.command": {`"a && b"`, true}}) {
		t.Errorf("got %v", got)
	}
	for _, table := range keyed(reflect.TypeFor[Config]()) {
		if table.Type.Kind() != reflect.Struct {
			continue
		}
		for _, field := range keyed(table.Type) {
			if key := table.Tag.Get("key") + "." + field.Tag.Get("key"); strings.HasSuffix(key, ".command") && !IsCommand(key) {
				t.Errorf(`%s lacks pin:"command"`, key)
			}
		}
	}
}
