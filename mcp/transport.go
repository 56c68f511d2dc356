package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// maxLine is far more than any tool takes.
	maxLine = 1 << 20
	// lastCalls is how long calls may still take once the input has ended. A script that pipes them in is still reading.
	lastCalls = time.Second
)

// newTransport keeps from the library each line that is no message, since that would end the session, and answers it with an error.
// It calls gone when the client has.
func newTransport(in io.Reader, out io.Writer, gone func()) sdk.Transport {
	reader, messages := io.Pipe()
	answers := &output{to: out, gone: gone}
	go func() {
		defer func() { _ = messages.Close() }()
		defer gone()
		defer answers.awaitOwed()
		for lines := bufio.NewReaderSize(in, maxLine); ; {
			line, err := lines.ReadSlice('\n')
			tooLong := errors.Is(err, bufio.ErrBufferFull)
			for errors.Is(err, bufio.ErrBufferFull) {
				_, err = lines.ReadSlice('\n')
			}
			switch line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); {
			case err != nil:
				return
			case tooLong:
				answers.refuse(jsonrpc.CodeInvalidRequest, "the message is longer than 1 MiB")
			case len(line) == 0:
			case !json.Valid(line):
				answers.refuse(jsonrpc.CodeParseError, "the line is not JSON")
			default:
				forward(line, messages, answers)
			}
		}
	}()
	return &sdk.IOTransport{Reader: reader, Writer: answers}
}

func forward(line []byte, to io.Writer, answers *output) {
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		answers.refuse(jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC message")
		return
	}
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		answers.owed.Add(1)
	}
	_, _ = fmt.Fprintf(to, "%s\n", line) // it fails only once the server has ended
}

// output takes whole lines, from the library and from refuse.
type output struct {
	mu   sync.Mutex
	to   io.Writer
	gone func()
	owed atomic.Int64 // answers to calls
}

func (o *output) Write(line []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	n, err := o.to.Write(line)
	if err != nil {
		o.gone()
	}
	message, _ := jsonrpc.DecodeMessage(line)
	if response, ok := message.(*jsonrpc.Response); ok && response.ID.IsValid() {
		o.owed.Add(-1)
	}
	return n, err
}

func (o *output) awaitOwed() {
	for began := time.Now(); o.owed.Load() > 0 && time.Since(began) < lastCalls; {
		time.Sleep(5 * time.Millisecond)
	}
}

func (*output) Close() error { return nil }

func (o *output) refuse(code int, why string) {
	_, _ = fmt.Fprintf(o, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`+"\n", code, why) // Write has called gone
}
