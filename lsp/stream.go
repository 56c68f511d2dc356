package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"go.lsp.dev/jsonrpc2"
)

// stream answers a frame that holds no message with an error, and goes on. After a broken
// header there is no telling where the next frame starts, so that ends the server.
type stream struct {
	jsonrpc2.Stream
	end func(cause error) // io.EOF when the editor has gone
}

type frameReader interface {
	ReadFrame(context.Context) ([]byte, int64, error)
}

func newStream(in io.Reader, out io.Writer, end func(error)) stream {
	// A read of standard input cannot be interrupted, and one of a pipe can.
	reader, writer := io.Pipe()
	go func() {
		_, err := io.Copy(writer, in)
		_ = writer.CloseWithError(err)
	}()
	return stream{jsonrpc2.NewHeaderStream(struct {
		io.ReadCloser
		io.Writer
	}{reader, out}), end}
}

func (s stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		frame, size, err := s.Stream.(frameReader).ReadFrame(ctx)
		if err != nil {
			if errors.Is(err, io.ErrUnexpectedEOF) {
				err = io.EOF
			}
			s.end(fmt.Errorf("cannot read from the editor: %w", err))
			return nil, size, err
		}
		message, err := jsonrpc2.DecodeMessage(frame)
		if err == nil {
			return message, size, nil
		}
		if !errors.Is(err, jsonrpc2.ErrInvalidRequest) {
			err = jsonrpc2.ErrParse
		}
		if _, err := s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, err)); err != nil {
			return nil, size, err
		}
	}
}

func (s stream) Write(ctx context.Context, message jsonrpc2.Message) (int64, error) {
	size, err := s.Stream.Write(ctx, message)
	if err != nil && ctx.Err() == nil {
		s.end(io.EOF)
	}
	return size, err
}

// codec is the JSON that the protocol's types are written for.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return json.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return json.Unmarshal(data, v) }
