// Package client reaches a gateway, and launches the private one when it is not running.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/coder/websocket"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/socket"
	"qwenaudio/internal/wire"
)

// requestLimit bounds a request that a healthy gateway answers at once.
const requestLimit = 5 * time.Second

// ErrNotRunning means that nothing listens on the private socket.
var ErrNotRunning = socket.ErrNobody

// A Gateway is the way to one gateway.
type Gateway struct {
	// World goes with every Call. Once there may be calls, only SetWorld changes it.
	World   api.World
	worldMu sync.Mutex
	// Place says where it is; empty for the private one.
	Place string

	origin string
	http   *http.Client
	header http.Header
	limit  time.Duration
	dirs   *config.Dirs // nil if it is remote
}

// Private is the gateway of these directories.
func Private(dirs config.Dirs) *Gateway {
	g := Through("", func(ctx context.Context, _, _ string) (net.Conn, error) {
		address, err := dirs.Socket()
		if err != nil {
			return nil, err
		}
		return socket.Dial(ctx, address)
	})
	g.limit, g.dirs = requestLimit, &dirs
	return g
}

// IsPrivate reports whether the gateway takes this client's settings.
func (g *Gateway) IsPrivate() bool { return g.dirs != nil }

// Health asks the gateway how it is. It never launches the private one; a tunnel's far end does, as for any request.
func (g *Gateway) Health(ctx context.Context) (health api.Health, err error) {
	err = g.request(ctx, http.MethodGet, api.HealthPath, &health)
	return health, err
}

// Stop ends the private gateway, and waits until it has let go of everything.
// With onlyIdle, one that is in use or was started by hand refuses.
func (g *Gateway) Stop(ctx context.Context, onlyIdle bool) error {
	path := api.StopPath
	if onlyIdle {
		path += "?if=idle"
	}
	return g.request(ctx, http.MethodPost, path, nil)
}

// request reads the answer to its end, which for a stop comes when the gateway has gone.
func (g *Gateway) request(ctx context.Context, method, path string, answer any) error {
	limit := g.limit
	if method == http.MethodPost {
		limit *= 3
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	reply, err := g.send(ctx, method, path, nil, nil)
	if err != nil {
		return err
	}
	defer reply.Close()
	if answer != nil {
		return json.NewDecoder(reply).Decode(answer)
	}
	_, _ = io.Copy(io.Discard, reply)
	return unreachable(ctx.Err())
}

// send makes one request, and launches nothing.
func (g *Gateway) send(ctx context.Context, method, path string, header http.Header, content []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, g.origin+path, bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, g.header)
	maps.Copy(request.Header, header)
	response, err := g.http.Do(request)
	if err != nil {
		return nil, unreachable(err)
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		defer response.Body.Close()
		return nil, refused(response)
	}
	return response.Body, nil
}

// Dial joins a conversation, first launching the private gateway if need be.
func (g *Gateway) Dial(ctx context.Context, sessionID string) (conn *wire.Conn, err error) {
	err = g.launched(ctx, func() (err error) {
		conn, err = g.dial(ctx, sessionID)
		if err != nil && Status(err) == 0 && g.IsPrivate() && ctx.Err() == nil {
			return ErrNotRunning // it left as we came
		}
		return err
	})
	return conn, err
}

func (g *Gateway) dial(ctx context.Context, sessionID string) (*wire.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, g.limit)
	defer cancel()
	address := g.origin + api.RealtimePath + "?" + url.Values{"sessionId": {sessionID}}.Encode()
	link, response, err := websocket.Dial(ctx, address, &websocket.DialOptions{HTTPClient: g.http, HTTPHeader: g.header}) //nolint:bodyclose // Dial closes it
	switch {
	case err == nil:
		return wire.ForClient(link), nil
	case response != nil && response.Body != nil:
		return nil, refused(response)
	}
	return nil, unreachable(err)
}

// A refusal is the gateway's own word on why it will not do something.
type refusal struct {
	status int
	reason string
}

func (r *refusal) Error() string { return r.reason }

// Status is the HTTP status with which the gateway refused, or 0 if err is no refusal.
func Status(err error) int {
	if refusal, ok := errors.AsType[*refusal](err); ok {
		return refusal.status
	}
	return 0
}

func refused(response *http.Response) error {
	failure := api.Failure{Error: "the gateway answered " + response.Status}
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&failure) // a proxy's page leaves the status
	if response.StatusCode == http.StatusUnauthorized {
		failure.Error = fmt.Sprintf("the gateway refused the token: run `qwenaudio connect` with a new link, or set %s to its access token", config.ClientToken.Name)
	} else if to, err := response.Location(); err == nil {
		failure.Error = fmt.Sprintf("that address redirects to %s://%s%s, and a key follows no redirect: give the gateway's own URL", to.Scheme, to.Host, to.EscapedPath())
	}
	return &refusal{response.StatusCode, failure.Error}
}

func unreachable(err error) error {
	switch failed, ok := errors.AsType[*url.Error](err); {
	case errors.Is(err, ErrNotRunning):
		return ErrNotRunning
	case errors.Is(err, context.DeadlineExceeded):
		return errors.New("the gateway does not answer")
	case ok:
		return fmt.Errorf("cannot reach the gateway: %w", failed.Err)
	}
	return err
}
