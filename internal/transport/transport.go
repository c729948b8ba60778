// Package transport is the one HTTP set-up for downloads, models and WebSockets.
package transport

import (
	"net"
	"net/http"
	"time"
)

// Client returns a client that honours HTTPS_PROXY, HTTP_PROXY and NO_PROXY and
// the system's certificates, and reaches loopback directly. It sets no overall
// deadline, since bodies are streams: callers bring a context.
func Client() *http.Client { return shared }

var shared = &http.Client{Transport: &http.Transport{
	Proxy:               http.ProxyFromEnvironment,
	DialContext:         (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
	TLSHandshakeTimeout: 15 * time.Second,
	IdleConnTimeout:     90 * time.Second,
	ForceAttemptHTTP2:   true,
}}

// IsLoopback reports whether a URL's host name means this machine.
func IsLoopback(host string) bool {
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}
