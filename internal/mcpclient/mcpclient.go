// Package mcpclient opens MCP sessions that never send a call twice, and holds
// the rule for the addresses of the user's tool servers.
package mcpclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"qwenaudio/internal/api"
	"qwenaudio/internal/transport"
)

// MaxMessageBytes bounds one answer of a server.
const MaxMessageBytes = 16 << 20

// A Limit notes that a server has passed MaxMessageBytes, which the SDK would report as some other fault.
type Limit struct{ passed atomic.Bool }

// Pass notes it.
func (l *Limit) Pass() { l.passed.Store(true) }

// Err is nil until then.
func (l *Limit) Err() error {
	if !l.passed.Load() {
		return nil
	}
	return fmt.Errorf("it sent a message over the limit of %d MiB", MaxMessageBytes>>20)
}

// CheckURL applies the rule: HTTPS, or plain HTTP to this machine. Its error
// continues the sentence "The URL …", and never quotes the URL, which may hold a key.
func CheckURL(address string) error {
	parsed, err := url.Parse(address)
	switch {
	case err != nil || parsed.Hostname() == "" || parsed.Scheme != "https" && parsed.Scheme != "http":
		return errors.New("must start with https:// and name a host")
	case parsed.User != nil || parsed.Fragment != "":
		return errors.New("must hold no user name, password or #fragment")
	case parsed.Scheme == "http" && !transport.IsLoopback(parsed.Hostname()):
		return errors.New("must use https, unless it names this machine")
	}
	return nil
}

// Connect opens a session. ctx bounds the handshake alone.
func Connect(ctx context.Context, over mcp.Transport) (*mcp.ClientSession, error) {
	return mcp.NewClient(&mcp.Implementation{Name: "qwenaudio", Version: api.Version}, &mcp.ClientOptions{
		Capabilities:   &mcp.ClientCapabilities{},
		MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true}, // it repeats calls
	}).Connect(ctx, over, nil)
}

// ConnectHTTP opens a session over Streamable HTTP, at an address that passed CheckURL. It follows
// no redirect, so header goes to that address alone, and it holds no connection open at rest.
func ConnectHTTP(ctx context.Context, network transport.Network, address string, header http.Header, limit *Limit) (*mcp.ClientSession, error) {
	return Connect(ctx, &mcp.StreamableClientTransport{
		Endpoint:             address,
		DisableStandaloneSSE: true,
		HTTPClient:           transport.WithoutRedirects(&http.Client{Transport: withHeader{network.Client().Transport, header, limit}}),
	})
}

type withHeader struct {
	next   http.RoundTripper
	header http.Header
	limit  *Limit
}

func (w withHeader) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	maps.Copy(request.Header, w.header)
	request.GetBody = nil // or an Idempotency-Key would let net/http send it again
	response, err := w.next.RoundTrip(request)
	if err == nil {
		response.Body = limitedBody{http.MaxBytesReader(nil, response.Body, MaxMessageBytes), w.limit}
	}
	return response, err
}

type limitedBody struct {
	io.ReadCloser
	limit *Limit
}

func (b limitedBody) Read(into []byte) (int, error) {
	count, err := b.ReadCloser.Read(into)
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		b.limit.Pass()
	}
	return count, err
}

// Text joins the text blocks of a result.
func Text(result *mcp.CallToolResult) string {
	var blocks []string
	for _, content := range result.Content {
		if block, ok := content.(*mcp.TextContent); ok {
			blocks = append(blocks, block.Text)
		}
	}
	return strings.Join(blocks, "\n")
}
