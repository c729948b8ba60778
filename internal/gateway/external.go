package gateway

import (
	"context"
	"net/http"

	"qwenaudio/internal/api"
	"qwenaudio/session/tools"
	"qwenaudio/session/tools/external"
)

// externalFeature is the user's MCP servers and OpenAPI services.
type externalFeature struct{ pool *external.Pool }

func (g *gateway) openExternal() *externalFeature {
	return &externalFeature{external.NewPool(g.Config.Dirs, g.Log)}
}

func (*externalFeature) routes(*http.ServeMux) {}

func (f *externalFeature) tools(ctx context.Context, w world) tools.Set {
	return f.pool.Tools(ctx, external.World{Settings: w.settings, Environment: w.environment})
}

func (f *externalFeature) warm() bool { return f.pool.Warm() }

func (f *externalFeature) close() { f.pool.Close() }

// join starts a client's tool servers without waiting, and tells it of their state until ctx ends.
func (f *externalFeature) join(ctx context.Context, w world, send func(api.Event)) {
	f.pool.Join(ctx, external.World{Settings: w.settings, Environment: w.environment}, func(servers []api.ToolServer) {
		send(api.Event{Type: api.ToolServers, Servers: servers})
	})
}
