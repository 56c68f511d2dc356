package letta

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"

	"github.com/gorilla/websocket"

	"hypervigilant/internal/problem"
)

func connect(ctx context.Context, opts Options) (*websocket.Conn, error) {
	header := http.Header{}
	if opts.Token != "" {
		header.Set("Authorization", "Bearer "+opts.Token)
	}
	// The handshake obeys a deadline but not a cancellation, so the socket is closed under it.
	release := func() bool { return true }
	dialer := websocket.Dialer{Proxy: http.ProxyFromEnvironment, HandshakeTimeout: opts.Timeout}
	dialer.NetDialContext = func(dialCtx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(dialCtx, network, address)
		if tcp, ok := conn.(*net.TCPConn); ok {
			release = context.AfterFunc(ctx, func() { _ = conn.Close() })
			// The kernel would go on sending after we give up, and a message could arrive after its look-up.
			_ = tcp.SetLinger(0)
		}
		return conn, err
	}
	conn, response, err := dialer.DialContext(ctx, opts.URL, header) //nolint:bodyclose // the library owns the body
	release()
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case err == nil:
		return conn, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case untrusted:
		return nil, problem.New("Use a certificate that this machine trusts.", "%w at %s: %w", ErrDisconnected, opts.URL, err)
	case response == nil:
	case response.StatusCode == http.StatusUnauthorized, response.StatusCode == http.StatusForbidden:
		return nil, problem.Setup("Set connection.auth_token_env to the variable that holds the server's token.",
			"%w: %s answered %s", ErrUnauthorized, opts.URL, response.Status)
	default:
		err = fmt.Errorf("it answered %s", response.Status)
	}
	return nil, problem.New("Check that the server is running and that connection.url names it.", "%w at %s: %w", ErrDisconnected, opts.URL, err)
}
