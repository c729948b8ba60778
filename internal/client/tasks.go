package client

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"net/url"

	"github.com/tmaxmax/go-sse"

	"qwenaudio/internal/api"
)

func taskPath(id string) string { return api.TasksPath + "/" + url.PathEscape(id) }

// Tasks lists the tasks that are not archived, newest first.
func (g *Gateway) Tasks(ctx context.Context) ([]api.Task, error) {
	list, err := g.TaskList(ctx)
	return list.Tasks, err
}

// TaskList is Tasks with any warning about their file.
func (g *Gateway) TaskList(ctx context.Context) (api.TaskList, error) {
	return fetch[api.TaskList](ctx, g, http.MethodGet, api.TasksPath, nil)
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

// WaitForTask passes each of a task's events to seen, and returns the task once it has ended.
// If the private gateway goes meanwhile, the next one says what became of it.
func (g *Gateway) WaitForTask(ctx context.Context, id string, seen func(api.Event)) (api.Task, error) {
	for {
		stream, err := g.Open(ctx, http.MethodGet, taskPath(id)+"/events", nil)
		if err != nil {
			return api.Task{}, err
		}
		task := followTask(stream, seen)
		switch stream.Close(); {
		case task == nil:
			return api.Task{}, errors.New("the gateway sent no news of the task")
		case !task.Status.Active():
			return *task, nil
		}
	}
}

// followTask returns the task as it was when it, or the stream, ended.
func followTask(stream io.Reader, seen func(api.Event)) (task *api.Task) {
	for message, err := range sse.Read(stream, &sse.ReadConfig{MaxEventSize: math.MaxInt32}) {
		var event api.Event
		if err != nil || json.Unmarshal([]byte(message.Data), &event) != nil || event.Task == nil {
			break
		}
		seen(event)
		if task = event.Task; !task.Status.Active() {
			break
		}
	}
	return task
}

// Agents lists the default agent, the profiles and whatever else is on the gateway's machine.
func (g *Gateway) Agents(ctx context.Context) ([]api.Agent, error) {
	list, err := fetch[struct{ Agents []api.Agent }](ctx, g, http.MethodGet, api.AgentsPath, nil)
	return list.Agents, err
}
