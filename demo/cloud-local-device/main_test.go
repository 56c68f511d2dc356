package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hypervigilant/demo/internal/demotest"
	"hypervigilant/internal/testkit/standin"
)

func TestMain(m *testing.M) { demotest.Main(m, main) }

// onCloud runs the demo against the stand-in for Letta Cloud, and gives a way to get its one conversation.
func onCloud(t *testing.T, script standin.Script, args ...string) (*demotest.Run, func() standin.CloudConversation) {
	t.Helper()
	model := standin.NewModel(script)
	t.Cleanup(model.Close)
	cloud := standin.NewCloud(model)
	t.Cleanup(cloud.Close)
	args = append(args, "--agent-id="+cloud.CreateAgent("demo"), "LETTA_API_KEY="+standin.CloudKey)
	args = append(args, standin.Loopback(cloud.URL)...)
	return demotest.Start(t, args...), func() standin.CloudConversation {
		all := cloud.Conversations()
		if len(all) != 1 {
			t.Fatalf("conversations: %+v", all)
		}
		return all[0]
	}
}

func TestACloudAgentReadsTheMarker(t *testing.T) {
	run, conversation := onCloud(t, think, "--model="+standin.SmallHandle)
	marker := run.Await(`marker.txt holds (\w+)\n`)
	run.Finish(0, `on the cloud backend`, `The file holds `+marker+`$`, `^Verified`, `^Archived`)
	if got := conversation(); !got.Archived || got.Model != standin.SmallHandle {
		t.Errorf("the conversation is %+v", got)
	}
}

func TestAWrongReplyFailsAndIsArchivedToo(t *testing.T) {
	run, conversation := onCloud(t, standin.Play(standin.Say("It holds ABCDEF.")))
	run.Finish(1, `the reply does not hold the marker`)
	if !conversation().Archived || strings.Contains(run.Output(), "Verified") {
		t.Error("want the conversation archived, and nothing verified")
	}
}

func TestKeep(t *testing.T) {
	run, conversation := onCloud(t, think, "--keep")
	run.Ends(0, `^Verified`)
	_, err := os.Stat(filepath.Join(run.Await(`Kept (\S+) and conv-`), markerFile))
	demotest.Must(t, err)
	if conversation().Archived {
		t.Error("the conversation was archived")
	}
}

func TestWithNoAgentItSaysThatNothingIsInTheCloud(t *testing.T) {
	demotest.Start(t).Finish(0, `only shows the steps`, `^\[stand-in\] The file holds`, `^Verified`)
}

func TestAMissingKeyGetsItsCure(t *testing.T) {
	demotest.Start(t, "--agent-id=agent-1").Finish(2, `LETTA_API_KEY is not set`, `app.letta.com`)
}
