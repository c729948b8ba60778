package gateway

import (
	"context"
	"net/http"

	"qwenaudio/internal/api"
	"qwenaudio/session/tools"
)

type taskFeature struct{}

func (g *gateway) openTasks() *taskFeature { return &taskFeature{} }

func (*taskFeature) routes(*http.ServeMux) {}

func (*taskFeature) tools(context.Context, world) tools.Set { return nil }

func (*taskFeature) warm() bool { return false }

func (*taskFeature) close() {}

// find returns a task by its id.
func (*taskFeature) find(string) (api.Task, bool) { return api.Task{}, false }

// unread lists the results that were neither heard nor opened, oldest first. It is asked often, and must not wait for the disk.
func (*taskFeature) unread() []api.Task { return nil }

// markRead notes that a result was heard.
func (*taskFeature) markRead(string) {}

// finished yields every task that has ended, archived ones too.
func (*taskFeature) finished(func(api.Task) bool) {}

// startedByAgent reports whether a process is one of our agents, or was started by one.
func (*taskFeature) startedByAgent(int) bool { return false }

func (*taskFeature) health(world) api.Backend {
	return api.Backend{OK: true, Status: "not_configured", Code: "NOT_CONFIGURED"}
}
