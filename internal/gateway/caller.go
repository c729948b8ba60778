package gateway

import (
	"context"
	"errors"
	"net"
	"net/http"

	"qwenaudio/internal/api"
)

type callerKey struct{}

// withCaller notes the process at the other end of the private socket; 0 if the system does not tell.
func withCaller(ctx context.Context, conn net.Conn) context.Context {
	private, ok := conn.(*net.UnixConn)
	if !ok {
		return ctx
	}
	pid := 0
	if raw, err := private.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { pid = peerPID(int(fd)) })
	}
	return context.WithValue(ctx, callerKey{}, pid)
}

func isPrivate(r *http.Request) bool { return r.Context().Value(callerKey{}) != nil }

// keepAgentsOut lets what an agent started look, but neither approve, start nor say anything in the user's name.
func (g *gateway) keepAgentsOut(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pid, _ := r.Context().Value(callerKey{}).(int)
		if acts := r.Method != http.MethodGet || r.URL.Path == api.RealtimePath; acts && g.tasks.startedByAgent(pid) {
			refuse(w, http.StatusForbidden, errors.New("a process that an agent started may not act for the user"))
			return
		}
		next.ServeHTTP(w, r)
	})
}
