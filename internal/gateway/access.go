package gateway

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"

	"qwenaudio/config"
	"qwenaudio/internal/access"
	"qwenaudio/internal/api"
)

// Limits of the TCP port. docs/api.md publishes them.
const (
	maxConnections  = 512
	maxOpenRequests = 256 // sockets and streams included
	maxHeaderBytes  = 64 << 10

	requestBurst, requestPeriod = 500, 10 * time.Millisecond
	failureBurst, failurePeriod = 10, 6 * time.Second
)

// A door decides who comes in by the TCP port.
type door struct {
	g        *gateway
	keys     *access.Keys
	origins  access.Origins
	requests *access.Rates // by credential
	failures *access.Rates // by address
	open     chan struct{}
}

func (g *gateway) newDoor() *door {
	origins, ignored := access.ParseOrigins(g.Config.Values.Get(config.AllowedOrigins))
	if len(ignored) > 0 {
		g.Log.Warn("access.origins_ignored", "origins", ignored, "message", config.AllowedOrigins.Name+" takes only https://HOST[:PORT], or http on loopback")
	}
	return &door{
		g: g, keys: access.NewKeys(filepath.Join(g.Config.Dirs.Runtime, "devices.json")), origins: origins,
		requests: access.NewRates(requestBurst, requestPeriod), failures: access.NewRates(failureBurst, failurePeriod),
		open: make(chan struct{}, maxOpenRequests),
	}
}

// A denial is an answer to a caller who is not let in.
type denial struct {
	status       int
	code, reason string
	retryAfter   string
}

var (
	foreign   = denial{http.StatusForbidden, "origin_not_allowed", "origin not allowed", ""}
	unknown   = denial{http.StatusUnauthorized, "access_required", "this gateway needs its access token, or a paired device's key", ""}
	guessing  = denial{http.StatusTooManyRequests, "too_many_failures", "too many wrong tokens came from this address: check yours, and try again in a minute", "60"}
	hasty     = denial{http.StatusTooManyRequests, "rate_limited", "too many requests: slow down", "1"}
	crowded   = denial{http.StatusServiceUnavailable, "too_many_connections", "the gateway has too many clients", "5"}
	keysAmiss = denial{http.StatusInternalServerError, "keys_unreadable", "the gateway cannot read its device keys: run `qwenaudio gateway devices` there", ""}
)

func (d *denial) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Connection", "close")
	if d.status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	if d.retryAfter != "" {
		w.Header().Set("Retry-After", d.retryAfter)
	}
	reply(w, d.status, api.Failure{Error: d.reason, Code: d.code})
}

// screen comes before every route of either listener.
func (d *door) screen(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id := uuid.NewString()
		w.Header().Set("X-Request-Id", id)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		d.g.Log.Debug("http.request", "requestId", id, "method", r.Method, "from", r.RemoteAddr)
		if d.origins.Allow(r) {
			next.ServeHTTP(w, r)
		} else {
			foreign.ServeHTTP(w, r)
		}
	})
}

// guard tells a caller with no token only that this gateway is alive, which is how another program checks our lease.
func (d *door) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == livePath || r.URL.Path == readyPath {
			w.Header().Set("Connection", "close")
			next.ServeHTTP(w, r)
			return
		}
		ctx, end := context.WithCancel(r.Context())
		defer end()
		r = r.WithContext(ctx)
		switch caller, denied := d.identify(r, end); {
		case denied == &unknown && r.Method == http.MethodGet && r.URL.Path == api.HealthPath && r.Header.Get("Authorization") == "":
			w.Header().Set("Connection", "close") // the connections are few, and for those who are let in
			reply(w, http.StatusOK, d.g.bareHealth())
		case denied != nil:
			denied.ServeHTTP(w, r)
		case !d.requests.Spend(caller):
			hasty.ServeHTTP(w, r)
		default:
			d.seat(next, w, r)
		}
	})
}

func (d *door) seat(next http.Handler, w http.ResponseWriter, r *http.Request) {
	select {
	case d.open <- struct{}{}:
		defer func() { <-d.open }()
		next.ServeHTTP(w, r)
	default:
		crowded.ServeHTTP(w, r)
	}
}

// identify names the caller's credential. It arranges for end to be called if that is revoked.
func (d *door) identify(r *http.Request, end context.CancelFunc) (caller string, denied *denial) {
	header := r.Header.Get("Authorization")
	if header == "" {
		if d.g.TrustLoopback && access.IsLocal(r) && !d.g.fromAgent(r) {
			return "loopback", nil
		}
		return "", &unknown
	}
	scheme, token, _ := strings.Cut(header, " ")
	if token = strings.TrimSpace(token); !strings.EqualFold(scheme, "Bearer") {
		return "", &unknown
	}
	address := access.Source(r)
	if !access.IsKey(token) {
		return "token", d.checkToken(token, address)
	}
	// A key cannot be guessed, so a right one always passes: strangers may share its address.
	switch id, err := d.keys.Admit(r.Context(), token, end); {
	case err == nil:
		return id, nil
	case !errors.Is(err, access.ErrUnknown):
		if d.failures.Spend("unreadable") {
			d.g.Log.Error("access.keys_unreadable", "message", err)
		}
		return "", &keysAmiss
	case !d.failures.Spend("key " + address):
		return "", &guessing
	}
	d.g.Log.Warn("access.wrong_key", "from", address)
	return "", &unknown
}

// checkToken does not even compare after too many failures, or the answers would still tell a right guess.
func (d *door) checkToken(token, address string) *denial {
	want := d.g.Config.Values.Get(config.AccessToken)
	wantHash, gotHash := sha256.Sum256([]byte(want)), sha256.Sum256([]byte(token))
	tried, right := d.failures.Try("token "+address, func() bool { return want != "" && subtle.ConstantTimeCompare(wantHash[:], gotHash[:]) == 1 })
	switch {
	case right:
		return nil
	case !tried:
		return &guessing
	}
	d.g.Log.Warn("access.wrong_token", "from", address)
	return &unknown
}
