package gateway

import (
	"context"
	"net/http"
	"time"

	"qwenaudio/internal/api"
)

const (
	livePath  = "/livez"
	readyPath = "/readyz"

	// partingGrace is how long a request that has been ended may still read and write.
	partingGrace = time.Second
)

// privateRoutes need no token: only the user can reach the socket.
func (g *gateway) privateRoutes() http.Handler {
	routes := g.commonRoutes()
	routes.HandleFunc("POST "+api.StopPath, g.serveStop)
	devices := http.NewServeMux()
	g.door.deviceRoutes(devices)
	routes.Handle(api.DevicesPath, g.admitted(devices))
	routes.Handle(api.DevicesPath+"/", g.admitted(devices))
	return g.door.screen(g.keepAgentsOut(routes))
}

func (g *gateway) publicRoutes() http.Handler { return g.door.screen(g.door.guard(g.commonRoutes())) }

func (g *gateway) commonRoutes() *http.ServeMux {
	routes := http.NewServeMux()
	for path, status := range map[string]string{livePath: "live", readyPath: "ready"} {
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
	routes.HandleFunc("POST "+processPath, g.serveProcess)
	routes.HandleFunc("POST "+api.DryRunPath, g.serveDryRun)
	g.permissionRoutes(routes)
	g.input.routes(routes)
	g.schedules.routes(routes)
	g.tasks.routes(routes)
	g.memory.routes(routes)
	g.recall.routes(routes)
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
		defer context.AfterFunc(ctx, func() { // a caller who has stalled is not waited for
			_ = connectionOf(r).SetDeadline(time.Now().Add(partingGrace))
		})()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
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
