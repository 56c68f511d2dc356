package testscripts

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"sync"

	"hypervigilant/internal/testkit/tinymodel"
)

func init() {
	commands["ollama"] = ollama
	commands["llama-server"] = llamaServer
}

// tinyModel knows the words of the manual, which are those of our prompts too.
var tinyModel = sync.OnceValue(func() []byte {
	corpus := `{"a":{"b":["c"],"d":"e","f":{}}}},{"`
	pages, _ := filepath.Glob("../docs/*.md")
	for _, page := range pages {
		text, _ := os.ReadFile(page)
		corpus += string(text)
	}
	return tinymodel.Model(corpus)
})

// providers holds each script's real provider, by its work folder.
var providers sync.Map

// provider returns the script's Ollama or llama-server.
func (w *world) provider(variable string) *tinymodel.Server {
	if server, ok := providers.Load(w.work); ok {
		return server.(*tinymodel.Server)
	}
	server, err := tinymodel.NewServer(variable, filepath.Join(w.home, "provider"), tinyModel())
	w.Check(err)
	providers.Store(w.work, server)
	w.Defer(server.Stop)
	w.Setenv("PROVIDER_URL", "http://"+server.Address+"/v1")
	return server
}

func ollama(w *world, neg bool, args []string) {
	const usage = "ollama start [WINDOW] | stop | add [-no-tools] NAME | log"
	w.need(!neg && len(args) > 0, usage)
	server := w.provider(tinymodel.OllamaVariable)
	ctx, cancel := context.WithTimeout(context.Background(), *patience)
	defer cancel()
	switch action, args := args[0], args[1:]; action {
	case "start":
		w.Check(server.StartOllama(ctx, w.number(append(args, "0")[0])))
	case "stop":
		server.Stop()
	case "add":
		var plain bool
		args = w.options(args, func(f *flag.FlagSet) { f.BoolVar(&plain, "no-tools", false, "") })
		w.need(len(args) == 1, usage)
		w.Check(server.AddToOllama(args[0], !plain))
	case "log":
		_, _ = w.Stdout().Write([]byte(server.Log()))
	default:
		w.need(false, usage)
	}
}

func llamaServer(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 1, "llama-server WINDOW|stop")
	server := w.provider(tinymodel.LlamaServerVariable)
	if args[0] == "stop" {
		server.Stop()
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), *patience)
	defer cancel()
	w.Check(server.StartLlamaServer(ctx, w.number(args[0])))
}
