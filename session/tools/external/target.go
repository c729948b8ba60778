package external

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"time"

	"qwenaudio/internal/transport"
	"qwenaudio/session/tools/external/toolfile"
)

// A target is all that decides which server is reached, and how. Its tools' policies are no part of it, so editing them restarts nothing.
type target struct {
	name           string
	file           toolfile.File
	endpoint       toolfile.Endpoint
	secrets        toolfile.Secrets
	network        transport.Network
	connectTimeout time.Duration
	// written stands for the config as it is written, and key for all of the above.
	written, key string
}

func newTarget(entry toolfile.Server, world World) (target, error) {
	endpoint, secrets, err := entry.Resolve(world.Environment)
	if err != nil {
		return target{}, errors.New(secrets.Hide(err.Error()))
	}
	t := target{
		name: entry.Name, file: entry.File, endpoint: endpoint, secrets: secrets,
		network: world.Settings.Network(), connectTimeout: entry.ConnectTimeout, written: digest(entry.Endpoint),
	}
	if document, err := os.Stat(endpoint.Document); err == nil {
		t.written = digest(t.written, document.Size(), document.ModTime().UnixNano())
	}
	t.key = digest(t.name, t.file, t.written, t.endpoint, t.network, t.connectTimeout)
	return t, nil
}

func digest(values ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(values) // plain data always encodes
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// A link is a connection to a server.
type link interface {
	// call sends one request, once. A lostError means that the link is of no more use.
	call(ctx context.Context, tool string, given arguments, writes bool) (result, error)
	// check finds out, with no effect, whether the server still knows this link.
	check(ctx context.Context) error
	close()
}

type lostError struct{ error }

func (e lostError) Unwrap() error { return e.error }

// dial connects, and lists what is offered. lost is called if the server is later seen to have gone.
func (t target) dial(ctx context.Context, lost func(error)) (link, []Offer, error) {
	if t.file.Kind == toolfile.OpenAPI {
		return t.openService()
	}
	return t.dialMCP(ctx, lost)
}

// withoutURL drops the address that net/http quotes, since its path or query may hold a key.
func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}
