package testscripts

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func init() {
	commands["serve"] = serve
	commands["rpc"] = rpc
	commands["send"] = send
	commands["hang-up"] = hangUp
	commands["mcp"] = startMCP
	commands["tool"] = callTool
	commands["pages"] = readPages
}

// message is any JSON-RPC message.
type message struct {
	Version string          `json:"jsonrpc"`
	ID      *int            `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   json.RawMessage `json:"error,omitempty"`
}

// serve starts the command lsp or mcp under its own name, with a pipe for its input.
func serve(w *world, neg bool, args []string) {
	var deaf bool
	args = w.options(args, func(f *flag.FlagSet) { f.BoolVar(&deaf, "deaf", false, "") })
	w.need(!neg && len(args) > 0, "serve [-deaf] lsp|mcp [ARG]...")
	in, keyboard, err := os.Pipe()
	w.Check(err)
	defer in.Close()
	w.Defer(func() { _ = keyboard.Close() })
	p := &process{cmd: w.prepare(append([]string{"hypervigilant"}, args...)), keyboard: keyboard}
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = in, &p.stdout, &p.stderr
	if deaf {
		ear, out, err := os.Pipe()
		w.Check(err)
		defer out.Close()
		w.Check(ear.Close())
		p.cmd.Stdout = out
	}
	w.launch(args[0], p)
}

// received lists the whole messages that a server has printed. Anything else on its stdout fails the script.
func (w *world) received(server string) (all []message) {
	for rest := w.process(server).stdout.String(); ; {
		line, after, whole := strings.Cut(rest, "\n")
		if !whole {
			return all
		}
		if rest = after; server == "lsp" {
			size, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(line, "Content-Length: "), "\r"))
			w.Check(err)
			if size += len("\r\n"); len(after) < size {
				return all
			}
			line, rest = after[:size], after[size:]
		}
		var m message
		if err := json.Unmarshal([]byte(line), &m); err != nil || m.Version != "2.0" {
			w.Fatalf("%s has printed what is no message: %q", server, line)
		}
		all = append(all, m)
	}
}

func (w *world) sendFrame(server, text string) {
	if text += "\n"; server == "lsp" {
		text = fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(text), text)
	}
	_, err := w.process(server).keyboard.WriteString(text)
	w.Check(err)
}

func (w *world) encode(value any) []byte {
	text, err := json.Marshal(value)
	w.Check(err)
	return text
}

func (w *world) notify(server, method string, params any) {
	w.sendFrame(server, string(w.encode(message{Version: "2.0", Method: method, Params: w.encode(params)})))
}

func (w *world) request(server, method string, params any) (id int) {
	w.requests++
	w.sendFrame(server, string(w.encode(message{Version: "2.0", ID: new(w.requests), Method: method, Params: w.encode(params)})))
	return w.requests
}

func (w *world) answerTo(server string, id int) (answer message) {
	w.until(func() (string, bool) {
		ended := w.process(server).ended()
		for _, m := range w.received(server) {
			if m.ID != nil && *m.ID == id && m.Method == "" {
				answer = m
				return "", true
			}
		}
		if ended {
			w.Fatalf("%s has ended:\n%s", server, w.process(server).stderr.String())
		}
		return "no answer", false
	})
	return answer
}

// call fails the script unless the answer is an error just when one is expected.
func (w *world) call(server, method string, params any, fails bool) json.RawMessage {
	answer := w.answerTo(server, w.request(server, method, params))
	if (answer.Error != nil) != fails {
		w.Fatalf("the answer to %s is %s", method, w.encode(answer))
	} else if fails {
		return answer.Error
	}
	return answer.Result
}

func rpc(w *world, neg bool, args []string) {
	w.need(len(args) == 3, "rpc SERVER METHOD JSON")
	_, _ = w.Stdout().Write(w.call(args[0], args[1], json.RawMessage(args[2]), neg))
}

func send(w *world, neg bool, args []string) {
	var raw bool
	var times int
	args = w.options(args, func(f *flag.FlagSet) {
		f.BoolVar(&raw, "raw", false, "")
		f.IntVar(&times, "times", 1, "")
	})
	w.need(!neg && len(args) == 2, "send [-raw] [-times N] SERVER TEXT")
	if !raw {
		w.sendFrame(args[0], strings.Repeat(args[1], times))
		return
	}
	_, err := w.process(args[0]).keyboard.WriteString(w.unquote(args[1]))
	w.Check(err)
}

func (w *world) unquote(escaped string) string {
	text, err := strconv.Unquote(`"` + escaped + `"`)
	w.Check(err)
	return text
}

func hangUp(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 1, "hang-up SERVER")
	w.Check(w.process(args[0]).keyboard.Close())
	finish(w, false, []string{args[0], "0"})
	w.received(args[0])
}

func startMCP(w *world, neg bool, args []string) {
	serve(w, neg, append([]string{"mcp"}, args...))
	w.call("mcp", "initialize", table{"protocolVersion": "2025-06-18", "capabilities": table{}, "clientInfo": table{"name": "script", "version": "1"}}, false)
	w.notify("mcp", "notifications/initialized", table{})
}

// toolText is the text of a tool's answer.
func (w *world) toolText(id int, fails bool) string {
	var result struct {
		Content []struct{ Text string }
		IsError bool
	}
	answer := w.answerTo("mcp", id)
	if json.Unmarshal(answer.Result, &result) != nil || result.IsError != fails || len(result.Content) != 1 {
		w.Fatalf("the tool has answered %s", w.encode(answer))
	}
	return result.Content[0].Text
}

func (w *world) startTool(name, arguments string) (id int) {
	return w.request("mcp", "tools/call", table{"name": name, "arguments": json.RawMessage(arguments)})
}

func callTool(w *world, neg bool, args []string) {
	switch {
	case len(args) == 3 && args[0] == "-start":
		w.Setenv("CALL", strconv.Itoa(w.startTool(args[1], args[2])))
	case len(args) == 1 && args[0] == "-end":
		_, _ = fmt.Fprintln(w.Stdout(), w.toolText(w.number(w.Getenv("CALL")), neg))
	default:
		w.need(len(args) == 2, "tool [-start] NAME JSON, or tool -end")
		_, _ = fmt.Fprintln(w.Stdout(), w.toolText(w.startTool(args[0], args[1]), neg))
	}
}

// readPages is tool for all the pages of an answer, one to a line.
func readPages(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 2, "pages NAME JSON")
	for name, arguments := args[0], args[1]; ; {
		var page struct {
			Next string `json:"next_cursor"`
		}
		text := w.toolText(w.startTool(name, arguments), false)
		w.Check(json.Unmarshal([]byte(text), &page))
		if _, _ = fmt.Fprintln(w.Stdout(), text); page.Next == "" {
			return
		}
		name, arguments = "findings", string(w.encode(table{"cursor": page.Next}))
	}
}
