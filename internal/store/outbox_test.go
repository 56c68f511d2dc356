package store

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"hypervigilant/internal/change"
)

type tree map[string]string

func (t tree) version(path string) *change.Version {
	if text, ok := t[path]; ok {
		return change.NewVersion([]byte(text))
	}
	return nil
}

// apply fails where a patch would: on a file that is not what the change starts from.
func (t tree) apply(rt *rapid.T, changes []change.Change) {
	before := maps.Clone(t)
	for _, c := range changes {
		if !change.Same(before.version(c.From()), c.Old) || c.OldPath != "" && before.version(c.Path) != nil {
			rt.Fatalf("%+v does not apply to %v", c, before)
		}
		delete(t, c.From())
	}
	for _, c := range changes {
		if c.New != nil {
			t[c.Path] = string(c.New.Text)
		}
	}
}

func TestJobsRebuildTheTreeHoweverTheyMerge(t *testing.T) {
	paths, texts := rapid.SampledFrom([]string{"a", "b", "c"}), rapid.SampledFrom([]string{"", "1", "2"})
	rapid.Check(t, func(rt *rapid.T) {
		st, err := OpenScratch(t.TempDir())
		must := func(err error) {
			if err != nil {
				rt.Fatal(err)
			}
		}
		must(err)
		defer st.Close()
		disk, agent := tree{}, tree{}
		save := func(c change.Change) {
			disk.apply(rt, []change.Change{c})
			must(st.Update(func(tx *Tx) error { return tx.Enqueue(Job{Route: "r", Trigger: Save, Changes: []change.Change{c}}) }))
		}
		oldest := func() *Job {
			jobs, err := st.Jobs()
			if must(err); len(jobs) == 0 {
				return nil
			}
			return &jobs[0]
		}
		deliver := func(*rapid.T) {
			if p := oldest(); p != nil {
				changes, err := collect(st.db, scanChange, "SELECT path, old_path, old, new FROM job_changes WHERE job = ? ORDER BY path", p.ID)
				if must(err); len(changes) == 0 {
					rt.Fatal("an empty job")
				}
				agent.apply(rt, changes)
				must(st.Update(func(tx *Tx) error { return tx.Acknowledge(p.ID) }))
			}
		}
		rt.Repeat(map[string]func(*rapid.T){
			"write": func(rt *rapid.T) {
				path := paths.Draw(rt, "path")
				if c := (change.Change{Path: path, Old: disk.version(path), New: change.NewVersion([]byte(texts.Draw(rt, "text")))}); !change.Same(c.Old, c.New) {
					save(c)
				}
			},
			"delete": func(rt *rapid.T) {
				if path := paths.Draw(rt, "path"); disk.version(path) != nil {
					save(change.Change{Path: path, Old: disk.version(path)})
				}
			},
			"rename": func(rt *rapid.T) {
				if from, to := paths.Draw(rt, "from"), paths.Draw(rt, "to"); disk.version(from) != nil && disk.version(to) == nil {
					save(change.Change{Path: to, OldPath: from, Old: disk.version(from), New: disk.version(from)})
				}
			},
			"send": func(*rapid.T) {
				if p := oldest(); p != nil {
					p.MessageID = "sent"
					must(st.Update(func(tx *Tx) error { return tx.SaveAttempt(p) }))
				}
			},
			"deliver": deliver,
		})
		for oldest() != nil {
			deliver(rt)
		}
		if !maps.Equal(agent, disk) {
			rt.Fatalf("the route has %v, the disk %v", agent, disk)
		}
	})
}

func TestWhichSavesMerge(t *testing.T) {
	edit := func(from, to string) change.Change {
		return change.Change{Path: "a", Old: change.NewVersion([]byte(from)), New: change.NewVersion([]byte(to))}
	}
	for name, c := range map[string]struct {
		second change.Change
		sent   bool
		want   []string
	}{
		"one continues the other":    {edit("2", "3"), false, []string{"1>3"}},
		"one takes the other back":   {edit("2", "1"), false, nil},
		"the agent wrote in between": {edit("agent", "3"), false, []string{"1>2", "agent>3"}},
		"the first may have arrived": {edit("2", "3"), true, []string{"1>2", "2>3"}},
	} {
		st := openTestStore(t, t.TempDir())
		mustUpdate(t, st, func(tx *Tx) error {
			return tx.Enqueue(Job{Route: "r", Trigger: Save, Changes: []change.Change{edit("1", "2")}})
		})
		if c.sent {
			mustUpdate(t, st, func(tx *Tx) error { return tx.SaveAttempt(&Job{ID: 1, MessageID: "m"}) })
		}
		mustUpdate(t, st, func(tx *Tx) error {
			return tx.Enqueue(Job{Route: "r", Trigger: Save, Changes: []change.Change{c.second}})
		})
		jobs, _ := st.Jobs()
		var got []string
		for _, p := range jobs {
			changes, _ := collect(st.db, scanChange, "SELECT path, old_path, old, new FROM job_changes WHERE job = ? ORDER BY path", p.ID)
			got = append(got, string(changes[0].Old.Text)+">"+string(changes[0].New.Text))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}
