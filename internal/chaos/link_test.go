//go:build linux

package chaos

import (
	"io"
	"net"
	"net/url"
	"sync"
	"testing"
)

// A link is the network between the gateway and its voice provider.
type link struct {
	URL string

	flow  sync.RWMutex // locked while it is stalled
	mu    sync.Mutex
	conns []net.Conn
}

func newLink(t *testing.T, service string) *link {
	address, err := url.Parse(service)
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	target := address.Host
	address.Host = listener.Addr().String()
	l := &link{URL: address.String()}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			l.join(near, target)
		}
	}()
	t.Cleanup(func() {
		listener.Close()
		l.cut()
	})
	return l
}

func (l *link) join(near net.Conn, target string) {
	far, err := net.Dial("tcp", target)
	if err != nil {
		near.Close()
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.conns = append(l.conns, near, far)
	go l.carry(near, far)
	go l.carry(far, near)
}

func (l *link) carry(from, to net.Conn) {
	defer to.Close()
	_, _ = io.Copy(stallable{to, &l.flow}, from)
}

func (l *link) cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, conn := range l.conns {
		conn.Close()
	}
	l.conns = nil
}

func (l *link) stall() (resume func()) {
	l.flow.Lock()
	return l.flow.Unlock
}

type stallable struct {
	to   io.Writer
	flow *sync.RWMutex
}

func (s stallable) Write(b []byte) (int, error) {
	s.flow.RLock()
	defer s.flow.RUnlock()
	return s.to.Write(b)
}
