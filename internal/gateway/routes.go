package gateway

import (
	"context"
	"crypto/subtle"
	"net/http"
	"os"
	"strings"

	"qwenaudio/config"
	"qwenaudio/internal/api"
)

// privateRoutes need no token: only the user can reach the socket.
func (g *gateway) privateRoutes() http.Handler {
	routes := g.commonRoutes()
	routes.HandleFunc("POST "+api.StopPath, g.serveStop)
	return g.keepAgentsOut(routes)
}

// publicRoutes tell a caller with no token only that this gateway is alive,
// which is how another program checks our lease.
func (g *gateway) publicRoutes() http.Handler {
	routes := g.commonRoutes()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/livez" || r.URL.Path == "/readyz" || g.authorized(r):
			routes.ServeHTTP(w, r)
		case r.URL.Path == api.HealthPath && r.Header.Get("Authorization") == "":
			reply(w, http.StatusOK, g.bareHealth())
		default:
			w.Header().Set("WWW-Authenticate", "Bearer")
			reply(w, http.StatusUnauthorized, api.Failure{Error: "this gateway needs its access token", Code: "access_required"})
		}
	})
}

func (g *gateway) authorized(r *http.Request) bool {
	want := g.Config.Values.Get(config.AccessToken)
	scheme, got, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return want != "" && strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(got), []byte(want)) == 1
}

func (g *gateway) commonRoutes() *http.ServeMux {
	routes := http.NewServeMux()
	for path, status := range map[string]string{"/livez": "live", "/readyz": "ready"} {
		routes.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) {
			reply(w, http.StatusOK, struct {
				OK     bool   `json:"ok"`
				Status string `json:"status"`
			}{true, status})
		})
	}
	routes.HandleFunc("GET "+api.HealthPath, g.serveHealth)
	routes.Handle("/", g.admitted(g.workRoutes()))
	return routes
}

// workRoutes are those whose requests keep the gateway alive.
func (g *gateway) workRoutes() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET "+api.RealtimePath, g.serveRealtime)
	g.permissionRoutes(routes)
	g.input.routes(routes)
	for _, feature := range g.features {
		feature.routes(routes)
	}
	routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusNotFound, api.Failure{Error: "not found"})
	})
	return routes
}

// admitted counts a request as a client, and ends its context when the gateway leaves.
func (g *gateway) admitted(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !g.life.admit() {
			reply(w, http.StatusServiceUnavailable, api.Failure{Error: "the gateway is stopping"})
			return
		}
		defer g.life.dismiss()
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(g.life.over, cancel)()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

func (g *gateway) bareHealth() api.Health {
	return api.Health{OK: true, Status: "ready", ProtocolVersion: api.ProtocolVersion, InstanceID: g.instanceID}
}

func (g *gateway) serveHealth(w http.ResponseWriter, r *http.Request) {
	health := g.bareHealth()
	health.Details = &api.Details{
		StartedAt:       g.startedAt,
		Capabilities:    []string{"gateway.instance-lease", "input.push-to-talk", "audio.binary-frames", "conversation.history"},
		VoiceConfigured: true,
		Provider:        g.Config.Values.Provider(),
		InputSampleRate: api.InputRate,
		VoiceClients:    api.Clients{Connected: g.hub.size()},
		Backend:         g.tasks.health(g.worldOf(r)),
		Build:           g.build,
		PID:             os.Getpid(),
		OnDemand:        g.OnDemand,
		Origin:          g.origin,
		ModelsLoaded:    g.engines.Loaded(),
	}
	reply(w, http.StatusOK, health)
}

// serveStop ends its answer only when another gateway could start.
func (g *gateway) serveStop(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.URL.Query().Get("if") != "idle":
		g.life.end()
	case !g.OnDemand:
		reply(w, http.StatusConflict, api.Failure{Error: "a gateway is already running at " + g.origin})
		return
	case !g.life.endIfIdle():
		reply(w, http.StatusConflict, api.Failure{Error: "a gateway is running and in use: close its clients, or run `qwenaudio gateway stop`"})
		return
	}
	<-g.gone
	w.WriteHeader(http.StatusOK)
}
