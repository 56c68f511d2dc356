package letta

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

func TestFieldOfAnotherTypeIsSkipped(t *testing.T) {
	f, err := parseFrame([]byte(`{"error":{"code":1},"agent":[],"type":"turn_finished","stop_reason":"end_turn"}`))
	if err != nil || f.Type != "turn_finished" || f.StopReason != "end_turn" {
		t.Fatalf("got %+v, %v", f, err)
	}
}

// FuzzFrames plays any lines as a turn. Only a turn that the server finished, with a reply or a call, counts.
func FuzzFrames(f *testing.F) {
	f.Add([]byte(`{"type":"stream_delta","delta":{"message_type":"user_message","otid":"m","content":"hello"}}
{"type":"stream_delta","delta":{"message_type":"assistant_message","content":[{"type":"text","text":"par"}]}}
{"type":"stream_delta","delta":{"message_type":"retry"}}
{"type":"stream_delta","delta":{"message_type":"approval_request_message","tool_call":{"tool_call_id":"c","name":"Read","arguments":"{}"}}}
{"type":"stream_delta","delta":{"message_type":"stop_reason","stop_reason":"requires_approval"}}
{"type":"control_request","request_id":"p","request":{"tool_name":"Read","tool_call_id":"c","input":{}}}
{"type":"update_loop_status","loop_status":{"status":"WAITING_ON_INPUT","client_message_ids_by_run_id":{"r":["m"]}}}
{"type":"turn_finished","stop_reason":"end_turn","run_id":"r"}`))
	f.Add([]byte(`{"type":"stream_delta","delta":{"message_type":"summary_message","compaction_stats":{"messages_count_after":1}}}
{"type":"stream_delta","delta":{"message_type":"loop_error","api_error":{"message":"401: no"}}}
{"type":"update_queue","queue":[{"paused":true}]}
{"type":"turn_finished","stop_reason":"error"}`))
	f.Fuzz(func(t *testing.T, lines []byte) {
		var p progress
		var state serverState
		var streamed strings.Builder
		finished := false
		for line := range bytes.Lines(lines) {
			frame, err := parseFrame(line)
			if err != nil {
				continue
			}
			state.observe(frame)
			state.messageOf(frame.RunID)
			streamed.WriteString(p.observe(frame))
			frame.Delta.entries()
			finished = finished || frame.Type == "turn_finished"
			if reply, ok := refuseUnattended(frame); ok {
				if _, err := json.Marshal(reply); err != nil {
					t.Fatal(err)
				}
			}
		}
		outcome := p.outcome()
		if len(outcome.Reply) > streamed.Len() {
			t.Fatalf("the reply %q holds more than was streamed", outcome.Reply)
		}
		if p.verdict() == nil && (!finished || outcome.Reply == "" && outcome.ToolCalls == 0) {
			t.Fatalf("%+v counts as a success", outcome)
		}
	})
}
