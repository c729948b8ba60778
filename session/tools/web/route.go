package web

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"

	"golang.org/x/net/proxy"
)

// A route is the way to an IP address. A proxy is asked for a tunnel to it, even
// for plain HTTP: given a name, as net/http would, it might find a private address there.
type route struct {
	proxy *url.URL // nil for none
	tls   *tls.Config
}

func (r route) dial(ctx context.Context, to string) (net.Conn, error) {
	direct := &net.Dialer{}
	switch {
	case r.proxy == nil:
		return direct.DialContext(ctx, "tcp", to)
	case r.proxy.Scheme == "http":
		return r.tunnel(ctx, direct, "80", to)
	case r.proxy.Scheme == "https":
		secure := &tls.Dialer{Config: &tls.Config{}}
		if r.tls != nil {
			secure.Config.RootCAs = r.tls.RootCAs
		}
		return r.tunnel(ctx, secure, "443", to)
	}
	socks, err := proxy.FromURL(r.proxy, direct)
	if err != nil {
		return nil, err
	}
	return socks.(proxy.ContextDialer).DialContext(ctx, "tcp", to)
}

func (r route) tunnel(ctx context.Context, dialer proxy.ContextDialer, usualPort, to string) (net.Conn, error) {
	connection, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(r.proxy.Hostname(), cmp.Or(r.proxy.Port(), usualPort)))
	if err == nil {
		defer context.AfterFunc(ctx, func() { connection.Close() })()
		if err = r.askForTunnel(connection, to); err == nil {
			return connection, nil
		}
		connection.Close()
	}
	return nil, fmt.Errorf("the proxy failed: %w", err)
}

func (r route) askForTunnel(connection io.ReadWriter, to string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: to}, Host: to, Header: http.Header{}}
	if user := r.proxy.User; user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(connection); err != nil {
		return err
	}
	response, err := http.ReadResponse(bufio.NewReader(io.LimitReader(connection, 64<<10)), request) //nolint:bodyclose // its body is the tunnel
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("HTTP %d for a tunnel to %s", response.StatusCode, to)
	}
	return err
}
