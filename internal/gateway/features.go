package gateway

import (
	"context"
	"runtime/debug"
	"slices"

	"qwenaudio/session/tools"
	"qwenaudio/session/tools/external"
	"qwenaudio/session/tools/web"
)

// openFeatures must be quick: whatever is slow goes on in the background.
func (g *gateway) openFeatures() {
	g.memory, g.tasks, g.toolServers = g.openMemory(), g.openTasks(), external.NewPool(g.Config.Dirs, g.Log)
	g.recall = g.openRecall()
	g.schedules = g.openSchedules()
	g.channels = g.openChannels()
}

// closeFeatures ends first those that could start a task.
func (g *gateway) closeFeatures() {
	g.channels.close()
	g.schedules.close()
	g.tasks.close()
	g.toolServers.Close()
}

// tools is asked before each turn.
func (g *gateway) tools(ctx context.Context, w world) tools.Set {
	return slices.Concat(tools.Set{tools.Clock(w.zone, w.locale)}, web.Tools(w.settings),
		g.schedules.tools(w), g.tasks.tools(w), g.memory.tools(w), g.recall.tools(w), g.toolServers.Tools(ctx, w.forToolServers()))
}

// warm reports processes that would be slow to start again.
func (g *gateway) warm() bool {
	return g.engines.Loaded() || g.tasks.pool.Warm() || g.toolServers.Warm()
}

// rest ends the models and tool servers, which start again with the next client. Idle agents leave by themselves.
func (g *gateway) rest() {
	g.engines.Close()
	g.toolServers.Rest()
	debug.FreeOSMemory()
}
