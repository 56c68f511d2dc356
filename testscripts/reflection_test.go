package testscripts

import (
	"time"

	"github.com/gorilla/websocket"
)

func init() { commands["agent-with-memfs"] = agentWithMemfs }

// agentWithMemfs makes $AGENT one with the server's defaults, as Letta's own apps create them.
func agentWithMemfs(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 0, "agent-with-memfs")
	socket, response, err := websocket.DefaultDialer.Dial(w.rig.URL+"/ws", nil)
	w.Check(err)
	defer response.Body.Close()
	defer socket.Close()
	w.Check(socket.SetReadDeadline(time.Now().Add(time.Minute)))
	w.Check(socket.WriteMessage(websocket.TextMessage, []byte(`{"type":"agent_create","request_id":"1","body":{"name":"theirs"}}`)))
	var reply struct {
		RequestID string `json:"request_id"`
		Agent     struct{ ID string }
	}
	for reply.RequestID == "" {
		w.Check(socket.ReadJSON(&reply))
	}
	w.Setenv("AGENT", reply.Agent.ID)
}
