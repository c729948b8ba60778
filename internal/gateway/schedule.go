package gateway

import (
	"net/http"

	"qwenaudio/agent"
	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/session/tools"
	"qwenaudio/session/tools/remind"
)

// scheduleFeature is what happens at its own time. The tasks' manager keeps and fires the schedules.
type scheduleFeature struct {
	g         *gateway
	heartbeat *heartbeat
	desktop   *desktop
}

func (g *gateway) openSchedules() *scheduleFeature {
	return &scheduleFeature{g, g.startHeartbeat(), &desktop{g: g}}
}

func (f *scheduleFeature) routes(routes *http.ServeMux) {
	routes.HandleFunc("GET "+api.SchedulesPath, f.serveList)
	routes.HandleFunc("POST "+api.SchedulesPath, f.serveAdd)
	routes.Handle("POST "+api.HeartbeatPath, taskHandler(func(r *http.Request) (api.Task, error) {
		return f.heartbeat.beat(f.g.worldOf(r))
	}))
}

func (f *scheduleFeature) serveList(w http.ResponseWriter, _ *http.Request) {
	if schedules, err := f.g.tasks.manager.Schedules(); err != nil {
		refuseTask(w, api.Task{}, err)
	} else {
		reply(w, http.StatusOK, api.ScheduleList{Schedules: schedules, Heartbeat: f.heartbeat.describe()})
	}
}

func (f *scheduleFeature) serveAdd(w http.ResponseWriter, r *http.Request) {
	var asked api.NewSchedule
	if readBody(w, r, &asked) {
		taskHandler(func(r *http.Request) (api.Task, error) {
			task := api.NewTask{Objective: asked.Objective, Agent: asked.Agent, Project: asked.Project, ReadOnly: asked.ReadOnly}
			return f.g.tasks.manager.Plan(agent.Request{NewTask: task, Client: f.g.tasks.client(f.g.worldOf(r))}, asked.When, asked.Task)
		}).ServeHTTP(w, r)
	}
}

func (f *scheduleFeature) tools(w world) tools.Set {
	f.heartbeat.notice(w.settings)
	if !w.settings.On(config.ScheduleTool) || !f.g.Config.Values.On(config.Scheduler) {
		return nil
	}
	return tools.Set{remind.Tool(f.g.tasks.manager, f.g.tasks.client(w))}
}

func (f *scheduleFeature) close() { f.heartbeat.stop() }
