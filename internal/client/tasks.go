package client

import (
	"context"
	"net/http"
	"net/url"

	"qwenaudio/internal/api"
)

func taskPath(id string) string { return api.TasksPath + "/" + url.PathEscape(id) }

// Tasks lists the tasks that are not archived, newest first.
func (g *Gateway) Tasks(ctx context.Context) ([]api.Task, error) {
	list, err := fetch[struct{ Tasks []api.Task }](ctx, g, http.MethodGet, api.TasksPath, nil)
	return list.Tasks, err
}

// TaskDetail is all that is known of a task, named by id or number.
func (g *Gateway) TaskDetail(ctx context.Context, id string) (api.TaskDetail, error) {
	return fetch[api.TaskDetail](ctx, g, http.MethodGet, taskPath(id)+"/detail", nil)
}

// AddTask starts a task, or a follow-up.
func (g *Gateway) AddTask(ctx context.Context, task api.NewTask) (api.Task, error) {
	return fetch[api.Task](ctx, g, http.MethodPost, api.TasksPath, task)
}

// CancelTask returns once the task has stopped.
func (g *Gateway) CancelTask(ctx context.Context, id string) (api.Task, error) {
	return fetch[api.Task](ctx, g, http.MethodDelete, taskPath(id), nil)
}

// ActOnTask does one thing to a task.
func (g *Gateway) ActOnTask(ctx context.Context, id string, action api.TaskAction) (api.Task, error) {
	return fetch[api.Task](ctx, g, http.MethodPost, taskPath(id)+"/"+string(action), nil)
}

// Agents lists the default agent, the profiles and whatever else is on the gateway's machine.
func (g *Gateway) Agents(ctx context.Context) ([]api.Agent, error) {
	list, err := fetch[struct{ Agents []api.Agent }](ctx, g, http.MethodGet, api.AgentsPath, nil)
	return list.Agents, err
}
