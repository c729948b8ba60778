package gateway

import (
	"context"
	"errors"
	"net"
	"net/http"
	"slices"

	"qwenaudio/internal/api"
	"qwenaudio/internal/socket"
)

type (
	callerKey     struct{}
	connectionKey struct{}
)

// withCaller notes the connection, and the process at the other end of the private socket; 0 if the system does not tell.
func withCaller(ctx context.Context, conn net.Conn) context.Context {
	ctx = context.WithValue(ctx, connectionKey{}, conn)
	if pid, private := socket.Caller(conn); private {
		return context.WithValue(ctx, callerKey{}, pid)
	}
	return ctx
}

func isPrivate(r *http.Request) bool { return r.Context().Value(callerKey{}) != nil }

func connectionOf(r *http.Request) net.Conn { return r.Context().Value(connectionKey{}).(net.Conn) }

// fromAgent reports a request on loopback TCP that one of our agents' processes made, or may have.
func (g *gateway) fromAgent(r *http.Request) bool {
	if !g.tasks.pool.Warm() {
		return false
	}
	conn := connectionOf(r)
	pids, known := dialers(conn.RemoteAddr().(*net.TCPAddr), conn.LocalAddr().(*net.TCPAddr))
	return !known || slices.ContainsFunc(pids, g.tasks.pool.Started)
}

// keepAgentsOut lets what an agent started look, but neither approve, start nor say anything in the user's name.
func (g *gateway) keepAgentsOut(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pid, _ := r.Context().Value(callerKey{}).(int)
		if acts := r.Method != http.MethodGet || r.URL.Path == api.RealtimePath; acts && g.tasks.pool.Started(pid) {
			refuse(w, http.StatusForbidden, errors.New("a process that an agent started may not act for the user"))
			return
		}
		next.ServeHTTP(w, r)
	})
}
