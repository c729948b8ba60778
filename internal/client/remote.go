package client

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"qwenaudio/internal/access"
	"qwenaudio/internal/transport"
)

// remoteLimit is requestLimit where a connection has to be made first.
const remoteLimit = 30 * time.Second

// Remote is the gateway at a URL, which may have a proxy's path prefix. The token
// never goes in clear to another machine, nor wherever a redirect points.
func Remote(address, token string) (*Gateway, error) {
	address, err := access.ParseAddress(address)
	if err != nil {
		return nil, fmt.Errorf("a gateway's URL %w", err)
	}
	parsed, _ := url.Parse(address) // it has just been written
	if !access.Confidential(parsed) {
		return nil, fmt.Errorf("%s is another machine, so its URL must use https: put a TLS proxy before it, or use `qwenaudio ssh`", parsed.Hostname())
	}
	gateway := &Gateway{Place: parsed.Host + parsed.Path, origin: address, http: transport.WithoutRedirects(transport.Client()), limit: remoteLimit}
	if token != "" {
		gateway.header = http.Header{"Authorization": {"Bearer " + token}}
	}
	return gateway, nil
}

// Through is the gateway that dial reaches, as at the other end of a tunnel.
func Through(place string, dial func(ctx context.Context, network, address string) (net.Conn, error)) *Gateway {
	direct := &http.Transport{DialContext: dial, DisableKeepAlives: true}
	return &Gateway{Place: place, origin: "http://localhost", http: &http.Client{Transport: direct}, limit: remoteLimit}
}
