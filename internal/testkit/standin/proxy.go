package standin

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"encoding/binary"
	"encoding/pem"
	"io"
	"net"
	"net/http/httptest"
	"sync"
)

// Proxy stands between a client and a WebSocket server, and breaks their connections on demand.
type Proxy struct {
	URL         string // for connection.url
	Certificate []byte // PEM, for SSL_CERT_FILE; nil without TLS

	listener net.Listener
	target   string

	mu       sync.Mutex
	links    map[*link]bool
	refusing bool
	silent   bool
	cut      func(Frame) bool
	cutAgain bool
	swallow  func(Frame) bool
}

// Frame is a WebSocket frame with data on its way through a proxy.
type Frame struct {
	FromServer bool
	Text       []byte
}

type link struct {
	client, server net.Conn
	silent         bool
}

func (l *link) close() {
	_ = l.client.Close()
	_ = l.server.Close()
}

// NewProxy forwards to target, a host and port on loopback. With secure, it speaks TLS to the client.
func NewProxy(target string, secure bool) (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0") //nolint:noctx // loopback does not block
	if err != nil {
		return nil, err
	}
	p := &Proxy{URL: "ws://" + listener.Addr().String(), listener: listener, target: target, links: map[*link]bool{}}
	if secure {
		lender := httptest.NewTLSServer(nil) // of a certificate for 127.0.0.1
		lender.Close()
		p.URL, p.listener = "wss://"+listener.Addr().String(), tls.NewListener(listener, lender.TLS)
		p.Certificate = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})
	}
	go p.accept()
	return p, nil
}

// Drop closes the connections that are open.
func (p *Proxy) Drop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for l := range p.links {
		l.close()
	}
}

// Refuse drops connections, and closes new ones at once until Pass.
func (p *Proxy) Refuse() {
	p.set(true, false)
	p.Drop()
}

// Silence swallows all bytes without closing, as a sleeping laptop's network does. Connections that
// it has touched stay silent after Pass.
func (p *Proxy) Silence() { p.set(false, true) }

// Pass forwards new connections again.
func (p *Proxy) Pass() { p.set(false, false) }

func (p *Proxy) set(refusing, silent bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refusing, p.silent = refusing, silent
	for l := range p.links {
		l.silent = l.silent || silent
	}
}

// CutAt closes a connection in the middle of the next frame that match picks. match is never called
// concurrently, and must not call the proxy.
func (p *Proxy) CutAt(match func(Frame) bool) { p.setCut(match, false) }

// CutAll is CutAt for every such frame. Nil ends it.
func (p *Proxy) CutAll(match func(Frame) bool) { p.setCut(match, true) }

func (p *Proxy) setCut(match func(Frame) bool, again bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut, p.cutAgain = match, again
}

// Swallow loses every frame that match picks, and keeps the connection.
func (p *Proxy) Swallow(match func(Frame) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.swallow = match
}

// CutAfter lets n frames through, counting both directions, and cuts the next.
func (p *Proxy) CutAfter(n int) {
	p.CutAt(func(Frame) bool {
		n--
		return n < 0
	})
}

// Close stops the proxy.
func (p *Proxy) Close() {
	_ = p.listener.Close()
	p.Refuse()
}

func (p *Proxy) accept() {
	for {
		client, err := p.listener.Accept()
		if err != nil {
			return
		}
		go p.serve(client)
	}
}

func (p *Proxy) serve(client net.Conn) {
	server, err := net.Dial("tcp", p.target) //nolint:noctx // loopback does not block
	if err != nil {
		_ = client.Close()
		return
	}
	p.mu.Lock()
	l := &link{client, server, p.silent}
	p.links[l] = true
	if p.refusing {
		l.close()
	}
	p.mu.Unlock()

	var both sync.WaitGroup
	both.Go(func() { p.forward(l, client, server, false) })
	both.Go(func() { p.forward(l, server, client, true) })
	both.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.links, l)
}

func (p *Proxy) forward(l *link, from, to net.Conn, fromServer bool) {
	defer func() {
		// On a silent link the server does not learn that the client gave up.
		if silent, _ := p.judge(l, Frame{}); fromServer || !silent {
			l.close()
		}
	}()
	in := bufio.NewReader(from)
	for read := readHead; ; read = readFrame {
		raw, text, err := read(in)
		if err != nil {
			return
		}
		silent, cut := p.judge(l, Frame{fromServer, text})
		if cut {
			raw = raw[:len(raw)/2]
		}
		if !silent {
			_, err = to.Write(raw)
		}
		if cut || err != nil {
			return
		}
	}
}

func (p *Proxy) judge(l *link, f Frame) (silent, cut bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if cut = len(f.Text) > 0 && p.cut != nil && p.cut(f); cut && !p.cutAgain {
		p.cut = nil
	}
	return l.silent || len(f.Text) > 0 && p.swallow != nil && p.swallow(f), cut
}

// readHead reads the HTTP request or response that opens a WebSocket.
func readHead(in *bufio.Reader) (raw, _ []byte, err error) {
	for err == nil && !bytes.HasSuffix(raw, []byte("\r\n\r\n")) {
		var line []byte
		line, err = in.ReadBytes('\n')
		raw = append(raw, line...)
	}
	return raw, nil, err
}

// readFrame reads a frame of RFC 6455, and unmasks its payload.
func readFrame(in *bufio.Reader) (raw, text []byte, err error) {
	next := func(n uint64) []byte {
		piece := make([]byte, n)
		if err == nil {
			_, err = io.ReadFull(in, piece)
		}
		raw = append(raw, piece...)
		return piece
	}
	head := next(2)
	size := uint64(head[1] & 0x7f)
	switch size {
	case 126:
		size = uint64(binary.BigEndian.Uint16(next(2)))
	case 127:
		size = uint64(binary.BigEndian.Uint32(next(8)[4:]))
	}
	mask := make([]byte, 4)
	if head[1]&0x80 != 0 {
		mask = next(4)
	}
	text = next(size)
	for i := range text {
		text[i] ^= mask[i%4]
	}
	return raw, text, err
}
