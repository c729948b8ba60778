package gateway

import (
	"errors"
	"sync"

	"qwenaudio/agent"
	"qwenaudio/agent/backend"
	"qwenaudio/internal/api"
	"qwenaudio/session/tools"
	"qwenaudio/session/tools/work"
)

type taskFeature struct {
	g       *gateway
	pool    *backend.Pool
	manager *agent.Manager
	warned  sync.Once
}

func (g *gateway) openTasks() *taskFeature {
	f := &taskFeature{g: g, pool: backend.NewPool(g.Log)}
	f.manager = agent.Open(g.life.over, agent.Options{
		World: f.agentWorld(g.ownWorld()), Pool: f.pool, Desk: g.desk, Log: g.Log, Publish: g.publish, Stay: g.life.admitTasks, Leave: g.life.dismissTasks,
		Hold: func(held bool) { g.life.hold("schedules", held) }, Preferences: f.client(g.ownWorld()).Preferences,
	})
	return f
}

func (f *taskFeature) agentWorld(w world) backend.World {
	return backend.World{Settings: w.settings, Environment: w.environment, Dirs: f.g.Config.Dirs}
}

func (f *taskFeature) client(w world) agent.Client {
	return agent.Client{World: f.agentWorld(w), Directory: w.directory, Locale: w.locale, Zone: w.zone, Preferences: func() string {
		documents, _ := w.documents() // the conversation warns of a bad file
		return documents.User
	}}
}

func (f *taskFeature) tools(w world) tools.Set {
	if !f.agentWorld(w).Off() {
		return work.Tools(f.manager, f.client(w))
	}
	if f.manager.HasSchedules() { // reminders need no agent
		return work.Oversight(f.manager, f.client(w))
	}
	return nil
}

func (f *taskFeature) close() {
	f.manager.Close()
	f.pool.Close()
}

// find returns a task by its id.
func (f *taskFeature) find(id string) (api.Task, bool) {
	if id == "" {
		return api.Task{}, false
	}
	task, err := f.manager.Get(id)
	return task, err == nil
}

// markRead notes that a result was heard.
func (f *taskFeature) markRead(id string) { _, _ = f.manager.MarkRead(id) }

// finished yields every task that has ended, archived ones too.
func (f *taskFeature) finished(yield func(api.Task) bool) {
	list, _ := f.manager.List(agent.Filter{Archived: true}) // the manager has warned of a bad file
	for _, task := range list.Tasks {
		if task.Status.Ended() && !task.Routine() && !yield(task) {
			return
		}
	}
}

func (f *taskFeature) health(w world) api.Backend {
	chosen, err := backend.Choose(f.agentWorld(w), "")
	if errors.Is(err, backend.ErrNoneChosen) {
		return api.Backend{OK: true, Status: "not_configured", Code: "NOT_CONFIGURED"}
	}
	var health api.Backend
	if err == nil {
		health = f.pool.Health(chosen)
	} else {
		health = api.Backend{Enabled: true, Status: "failed", Code: backend.Code(err), Error: err.Error()}
	}
	health.Kind, health.Transport = chosen.Backend, "acp"
	health.Protocol, health.Label, health.Mode, health.Model = chosen.Backend, chosen.Label, chosen.Mode, chosen.Model
	return health
}
