package gateway

import (
	"errors"
	"net/http"

	"qwenaudio/agent"
	"qwenaudio/agent/backend"
	"qwenaudio/internal/api"
)

func (f *taskFeature) routes(routes *http.ServeMux) {
	const one = api.TasksPath + "/{id}"
	routes.HandleFunc("GET "+api.TasksPath, f.serveList)
	routes.HandleFunc("POST "+api.TasksPath, f.serveAdd)
	routes.HandleFunc("GET "+one+"/events", f.serveEvents)
	routes.HandleFunc("GET "+one+"/detail", func(w http.ResponseWriter, r *http.Request) {
		if detail, err := f.manager.Detail(r.PathValue("id")); err != nil {
			refuseTask(w, api.Task{}, err)
		} else {
			reply(w, http.StatusOK, detail)
		}
	})
	routes.Handle("DELETE "+one, taskHandler(func(r *http.Request) (api.Task, error) {
		return f.manager.Cancel(r.Context(), r.PathValue("id"))
	}))
	routes.Handle("GET "+one, taskHandler(func(r *http.Request) (api.Task, error) { return f.manager.Get(r.PathValue("id")) }))
	routes.Handle("POST "+one+"/{action}", taskHandler(func(r *http.Request) (api.Task, error) {
		return f.manager.Act(r.PathValue("id"), api.TaskAction(r.PathValue("action")), f.client(f.g.worldOf(r)))
	}))
	routes.HandleFunc("GET "+api.TimelinePath, func(w http.ResponseWriter, r *http.Request) {
		reply(w, http.StatusOK, struct {
			Items []api.TimelineItem `json:"items"`
		}{f.manager.Timeline(r.URL.Query().Get("sessionId"))})
	})
	routes.HandleFunc("GET "+api.AgentsPath, func(w http.ResponseWriter, r *http.Request) {
		reply(w, http.StatusOK, struct {
			Agents []api.Agent `json:"agents"`
		}{append([]api.Agent{}, backend.List(f.agentWorld(f.g.worldOf(r)))...)})
	})
}

// A taskHandler answers with one task.
type taskHandler func(*http.Request) (api.Task, error)

func (handle taskHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if task, err := handle(r); err != nil {
		refuseTask(w, task, err)
	} else {
		reply(w, http.StatusOK, task)
	}
}

func refuseTask(w http.ResponseWriter, task api.Task, err error) {
	switch {
	case errors.Is(err, agent.ErrUnknown):
		refuse(w, http.StatusNotFound, err)
	case errors.Is(err, agent.ErrRequest), errors.Is(err, agent.ErrNoAgent):
		refuse(w, http.StatusBadRequest, err)
	case errors.Is(err, agent.ErrStopping):
		refuse(w, http.StatusServiceUnavailable, err)
	case errors.Is(err, agent.ErrState):
		reply(w, http.StatusConflict, struct {
			Error string   `json:"error"`
			Task  api.Task `json:"task"`
		}{err.Error(), task})
	default:
		refuse(w, http.StatusInternalServerError, err)
	}
}

func (f *taskFeature) serveList(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	list, err := f.manager.List(agent.Filter{SessionID: query.Get("sessionId"), Active: query.Get("active") == "true", Archived: query.Get("archived") == "true"})
	if err != nil {
		refuseTask(w, api.Task{}, err)
		return
	}
	// The file was read before any screen was there to be warned. One that joins asks for the list.
	if list.Warning != "" && f.g.hub.size() > 0 {
		f.warned.Do(func() { f.g.publish(api.Event{Type: api.Warning, Message: list.Warning}) })
	}
	reply(w, http.StatusOK, list)
}

func (f *taskFeature) serveAdd(w http.ResponseWriter, r *http.Request) {
	var task api.NewTask
	if readBody(w, r, &task) {
		taskHandler(func(r *http.Request) (api.Task, error) {
			return f.manager.Add(agent.Request{NewTask: task, Client: f.client(f.g.worldOf(r))})
		}).ServeHTTP(w, r)
	}
}

func (f *taskFeature) serveEvents(w http.ResponseWriter, r *http.Request) {
	events, err := f.manager.Watch(r.Context(), r.PathValue("id"))
	if err != nil {
		refuseTask(w, api.Task{}, err)
		return
	}
	out := newStream(w, r)
	defer out.drop()
	go func() {
		for event := range events {
			out.Push(event)
		}
	}()
	for event := range out.events() {
		out.write(event)
	}
}
