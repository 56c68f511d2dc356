package testscripts

import (
	"context"
	"encoding/base64"
	"flag"
	"os"
	"path/filepath"

	"hypervigilant/internal/backend/runtime"
	"hypervigilant/internal/testkit/standin"
)

func init() {
	commands["agent"] = agent
	commands["backend"] = backend
	commands["server"] = server
	commands["proxy"] = proxy
	commands["lose-conversations"] = loseConversations
}

func agent(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 1, "agent VARIABLE")
	id, err := w.createAgent()
	w.Check(err)
	w.Setenv(args[0], id)
}

func backend(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 1 && (args[0] == "local" || args[0] == "cloud"), "backend local|cloud")
	w.backend = args[0]
	if w.backend == "cloud" {
		w.Setenv("LETTA_API_KEY", standin.CloudKey)
		agent(w, false, []string{"AGENT"})
		return
	}
	w.startOwnRig("")
	w.rig.Stop()
	w.Setenv(runtime.StoreVariable, w.rig.Store)
}

// startOwnRig starts the server in the script's folder, as a person might, with a new agent.
func (w *world) startOwnRig(token string) {
	w.need(w.rig == suite.rig, "a script has one server of its own")
	rig, err := standin.NewRig(filepath.Join(w.home, "server"), suite.model)
	w.Check(err)
	w.rig, rig.Token, rig.Dir = rig, token, w.MkAbs(".")
	w.Check(rig.Start(context.Background()))
	w.Setenv("SERVER_URL", rig.URL)
	agent(w, false, []string{"AGENT"})
}

func server(w *world, neg bool, args []string) {
	const usage = "server private [-token TOKEN], and then server stop|kill|start"
	w.need(!neg && len(args) > 0 && (args[0] == "private" || w.rig != suite.rig), usage)
	switch args[0] {
	case "private":
		var token string
		w.options(args[1:], func(f *flag.FlagSet) { f.StringVar(&token, "token", "", "") })
		w.startOwnRig(token)
	case "stop":
		w.rig.Stop()
	case "kill":
		w.rig.Kill()
	case "start":
		w.Check(w.rig.Start(context.Background()))
	default:
		w.need(false, usage)
	}
}

func proxy(w *world, neg bool, args []string) {
	const usage = "proxy start [-tls], and then proxy drop|refuse|silence|pass|cut-at RE|swallow RE"
	w.need(!neg && len(args) > 0 && (args[0] == "start") == (w.proxy == nil), usage)
	switch action := args[0]; {
	case action == "start":
		w.startProxy(len(args) > 1 && args[1] == "-tls")
	case action == "drop":
		w.proxy.Drop()
	case action == "refuse":
		w.proxy.Refuse()
	case action == "silence":
		w.proxy.Silence()
	case action == "pass":
		w.proxy.Pass()
	case action == "cut-at" && len(args) == 2:
		re := w.pattern(args[1])
		w.proxy.CutAt(func(f standin.Frame) bool { return re.Match(f.Text) })
	case action == "swallow" && len(args) == 2:
		re := w.pattern(args[1])
		w.proxy.Swallow(func(f standin.Frame) bool { return re.Match(f.Text) })
	default:
		w.need(false, usage)
	}
}

func (w *world) startProxy(secure bool) {
	var err error
	w.proxy, err = standin.NewProxy(w.rig.Address(), secure)
	w.Check(err)
	w.Setenv("SERVER_URL", w.proxy.URL)
	if secure {
		file := filepath.Join(w.home, "certificate.pem")
		w.Check(os.WriteFile(file, w.proxy.Certificate, 0o600))
		w.Setenv("CERTIFICATE", file)
	}
}

// loseConversations deletes the agent's conversations. A local store has no command for that, so its
// folders are removed while the server is down.
func loseConversations(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 0 && (w.backend == "cloud" || w.rig != suite.rig), "lose-conversations, after server private or backend cloud")
	lost := w.conversations()
	if w.backend == "cloud" {
		for _, c := range lost {
			suite.cloud.DeleteConversation(c.ID)
		}
		return
	}
	w.rig.Stop()
	for _, c := range lost {
		name := base64.RawURLEncoding.EncodeToString([]byte("conversation:" + c.ID))
		w.Check(os.RemoveAll(filepath.Join(w.rig.Store, "conversations", name)))
	}
	w.Check(w.rig.Start(context.Background()))
}
