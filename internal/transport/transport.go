// Package transport is the one HTTP set-up for downloads, models and WebSockets.
package transport

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"
)

// CAFileVariable names a PEM file of certificate authorities to trust besides the system's.
const CAFileVariable = "QWEN_AUDIO_CA_FILE"

// A Network is the way out of this machine. Loopback is always reached directly.
type Network struct {
	HTTPProxy, HTTPSProxy, NoProxy string
	CAFile                         string
}

var clients sync.Map // by Network, so that connections are reused

// Client is the client for the network that the environment describes.
func Client() *http.Client {
	proxies := httpproxy.FromEnvironment()
	return Network{proxies.HTTPProxy, proxies.HTTPSProxy, proxies.NoProxy, os.Getenv(CAFileVariable)}.Client()
}

// Client sets no overall deadline, since bodies are streams: callers bring a context.
func (n Network) Client() *http.Client {
	if client, ok := clients.Load(n); ok {
		return client.(*http.Client)
	}
	proxyFor := (&httpproxy.Config{HTTPProxy: n.HTTPProxy, HTTPSProxy: n.HTTPSProxy, NoProxy: n.NoProxy}).ProxyFunc()
	transport := &http.Transport{
		Proxy:               func(r *http.Request) (*url.URL, error) { return proxyFor(r.URL) },
		DialContext:         (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
		TLSHandshakeTimeout: 15 * time.Second,
		IdleConnTimeout:     90 * time.Second,
		ForceAttemptHTTP2:   true,
	}
	if n.CAFile != "" {
		system, _ := x509.SystemCertPool()
		roots := cmp.Or(system, x509.NewCertPool())
		_ = AddCertificates(roots, n.CAFile) // settings are checked as they are read
		transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	client, _ := clients.LoadOrStore(n, &http.Client{Transport: transport})
	return client.(*http.Client)
}

// WithoutRedirects is a copy of client for requests that carry a key, which a redirect
// would take to an address that the user did not choose.
func WithoutRedirects(client *http.Client) *http.Client {
	direct := *client
	direct.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &direct
}

// AddCertificates adds those of a PEM file to roots.
func AddCertificates(roots *x509.CertPool, path string) error {
	content, err := os.ReadFile(path)
	if err == nil && !roots.AppendCertsFromPEM(content) {
		err = errors.New("it holds no PEM certificate")
	}
	return err
}

// IsLoopback reports whether a URL's host name means this machine.
func IsLoopback(host string) bool {
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}

// OtherMachine is the host of a URL, or empty if that is this machine.
func OtherMachine(address string) string {
	if parsed, err := url.Parse(address); err == nil && !IsLoopback(parsed.Hostname()) {
		return parsed.Hostname()
	}
	return ""
}
