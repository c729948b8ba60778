package gateway

import (
	"context"
	"net/http"
	"runtime/debug"
	"slices"

	"qwenaudio/session/tools"
)

// A feature is a part of the product, as the gateway serves it.
type feature interface {
	routes(*http.ServeMux)
	// tools is asked before each turn.
	tools(context.Context, world) tools.Set
	// warm reports processes that would be slow to start again.
	warm() bool
	close()
}

// openFeatures must be quick: whatever is slow goes on in the background.
func (g *gateway) openFeatures() {
	g.memory, g.tasks, g.external = g.openMemory(), g.openTasks(), g.openExternal()
	g.recall = g.openRecall()
	g.schedules = g.openSchedules()
	g.channels = g.openChannels()
	g.features = []feature{g.channels, g.schedules, g.tasks, g.memory, g.recall, g.external}
}

func (g *gateway) tools(ctx context.Context, w world) tools.Set {
	set := slices.Concat(tools.Set{tools.Clock(w.zone, w.locale)}, webTools(w))
	for _, feature := range g.features {
		set = append(set, feature.tools(ctx, w)...)
	}
	return set
}

func (g *gateway) warm() bool {
	return g.engines.Loaded() || slices.ContainsFunc(g.features, feature.warm)
}

// rest ends the models and tool servers, which start again with the next client. Idle agents leave by themselves.
func (g *gateway) rest() {
	g.engines.Close()
	g.external.pool.Rest()
	debug.FreeOSMemory()
}
