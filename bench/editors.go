package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"sync"
	"time"
)

// editors times the language server and the MCP server, beside a watcher.
func editors(b *bench) {
	p := b.newProject(b.notes(10_000), b.rig.URL)
	p.do("watch --once")
	p.watch()
	for _, command := range []string{"lsp", "mcp"} {
		row(b, "`"+command+"`, from its start to the answer to `initialize`", median(21, func() time.Duration {
			c, took := p.connect(command)
			c.stop()
			return took
		}), atMost(50*ms))
	}
	row(b, "`version`", median(101, b.timer(p.root, b.program, "version")), atMost(8*ms))

	editor, _ := p.connect("lsp")
	newFinding := func() time.Duration {
		b.sleep(time.Second + rand.N(100*ms)) // at any point between two of the server's looks
		id := storeFixes(p, 1)
		stored := time.Now()
		return max(0, b.await(editor.output, editor.started, `"code":"`+id+`"`).at.Sub(stored))
	}
	row(b, "From a new finding's storing to its diagnostic", median(9, newFinding), atMost(200*ms))
	note(b, "From a cold file's save to the model, while it is open", median(5, func() time.Duration {
		path := p.cold()
		editor.open(path)
		b.sleep(saveGap + time.Second) // a watcher asks once a second
		s := p.appendTo(path)
		return b.await(p.messages, s.at, s.mark).at.Sub(s.at)
	}))
	editor.rest()

	agent, _ := p.connect("mcp")
	agent.send(`"id":2,"method":"tools/call","params":{"name":"findings","arguments":{}}`)
	b.await(agent.output, agent.started, `"total":`)
	agent.rest()

	fillHistory(p)
	newFinding() // the editor is first told of all the others
	took := medians(9, newFinding, p.timed("findings"))
	row(b, "From a new finding's storing to its diagnostic, with 2,000 open and more", took[0], atMost(200*ms), beside("`findings`", took[1]))
}

// client is at the other end of `lsp` or `mcp`.
type client struct {
	*project
	*process
	command string
	input   io.Writer
}

// connect starts a server, and returns how long that took to answer.
func (p *project) connect(command string) (*client, time.Duration) {
	argv := p.argv(command)
	cmd := exec.Command(argv[0], argv[1:]...)
	input, pieces := must(cmd.StdinPipe()), bufio.NewScanner(must(cmd.StdoutPipe()))
	c := &client{p, &process{cmd: cmd, output: &feed{}, started: time.Now()}, command, input}
	cmd.Dir = p.root
	check(cmd.Start())
	c.stop = sync.OnceFunc(func() { _, _ = input.Close(), cmd.Wait() })
	p.later(c.stop)
	pieces.Split(upToBrace)
	go func() {
		defer c.output.ended.Store(true)
		for pieces.Scan() {
			c.output.add(time.Now(), pieces.Text())
		}
	}()
	c.send(`"id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
	took := p.await(c.output, c.started, `"serverInfo"`).at.Sub(c.started)
	c.send(map[string]string{"lsp": `"method":"initialized","params":{}`, "mcp": `"method":"notifications/initialized"`}[command])
	return c, took
}

// upToBrace splits where either protocol's messages may end, since those of LSP end in no line break.
func upToBrace(data []byte, _ bool) (advance int, token []byte, _ error) {
	if end := bytes.IndexByte(data, '}'); end >= 0 {
		return end + 1, data[:end+1], nil
	}
	return 0, nil, nil
}

func (c *client) send(fields string) {
	frame := `{"jsonrpc":"2.0",` + fields + "}\n"
	if c.command == "lsp" {
		frame = fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(frame), frame)
	}
	must(io.WriteString(c.input, frame))
}

func (c *client) open(path string) {
	doc := arguments{"uri": "file://" + filepath.Join(c.root, path), "version": 1, "text": "The text that the editor holds."}
	c.send(`"method":"textDocument/didOpen","params":{"textDocument":` + string(must(json.Marshal(doc))) + "}")
}

// rest measures a server that has worked and now waits. Most of what is resident is the program's file, which all our processes share.
func (c *client) rest() {
	const settle, span = 5 * time.Second, 20 * time.Second
	c.sleep(settle)
	before := c.cpu()
	c.sleep(span)
	label := "`" + c.command + "` at rest: "
	row(c.bench, label+"resident memory", size(c.proc("status", "VmRSS:")[0]<<10), atMost(size(25e6)))
	note(c.bench, label+"of that, its own", size(c.proc("status", "RssAnon:")[0]<<10))
	note(c.bench, label+"CPU", 100*percent(c.cpu()-before)/percent(span))
}
