package tui

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"qwenaudio/internal/api"
)

// A fakeGateway serves the routes of tasks and requests, and notes each call that changes something.
// Other routes go to the Gateway that the test gave.
type fakeGateway struct {
	Gateway

	mu      sync.Mutex
	tasks   []api.Task
	details map[string]api.TaskDetail
	agents  []api.Agent
	refusal error         // of every change
	listing chan struct{} // if set, the list waits for it
	warning string
	calls   []string
	fetches int
	past    fakePast
}

func (g *fakeGateway) with(change func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	change()
}

func (g *fakeGateway) Tasks(context.Context) (tasks []api.Task, _ error) {
	g.with(func() { tasks = slices.Clone(g.tasks) })
	if g.listing != nil {
		<-g.listing
	}
	return tasks, nil
}

func (g *fakeGateway) TaskList(ctx context.Context) (api.TaskList, error) {
	tasks, err := g.Tasks(ctx)
	return api.TaskList{Tasks: tasks, Warning: g.warning}, err
}

func (g *fakeGateway) Agents(context.Context) (agents []api.Agent, _ error) {
	g.with(func() { agents = g.agents })
	return agents, nil
}

func (g *fakeGateway) find(id string) api.Task {
	if at := slices.IndexFunc(g.tasks, func(task api.Task) bool { return task.ID == id }); at >= 0 {
		return g.tasks[at]
	}
	return api.Task{ID: id}
}

func (g *fakeGateway) TaskDetail(_ context.Context, id string) (detail api.TaskDetail, _ error) {
	g.with(func() {
		detail, g.fetches = g.details[id], g.fetches+1
		detail.Task = g.find(id)
	})
	return detail, nil
}

func (g *fakeGateway) note(id, call string) (task api.Task, err error) {
	g.with(func() { task, err, g.calls = g.find(id), g.refusal, append(g.calls, call) })
	return task, err
}

func (g *fakeGateway) AddTask(_ context.Context, task api.NewTask) (api.Task, error) {
	_, err := g.note("", fmt.Sprintf("add %q follows=%s agent=%s project=%s", task.Objective, task.Follows, task.Agent, task.Project))
	return someTask(99, api.StatusQueued, task.Objective), err
}

func (g *fakeGateway) CancelTask(_ context.Context, id string) (api.Task, error) {
	return g.note(id, "cancel "+id)
}

func (g *fakeGateway) ActOnTask(_ context.Context, id string, action api.TaskAction) (api.Task, error) {
	task, err := g.note(id, string(action)+" "+id)
	if action == api.RetryTask {
		task = someTask(99, api.StatusQueued, task.Objective)
	}
	return task, err
}

func (g *fakeGateway) Decide(_ context.Context, id string, decision api.Decision) (api.Authorization, error) {
	_, err := g.note("", string(decision)+" "+id)
	return api.Authorization{ID: id, Decision: decision}, err
}

// called checks the changes that were asked for since the last check.
func (s *session) called(want ...string) {
	s.Helper()
	var got []string
	s.gateway.with(func() { got, s.gateway.calls = s.gateway.calls, nil })
	if !slices.Equal(got, want) {
		s.Fatalf("the gateway was asked %q, want %q:\n%s", got, want, s.screen())
	}
}

// report changes tasks, and tells the screen.
func (s *session) report(tasks ...api.Task) {
	for _, task := range tasks {
		s.gateway.with(func() {
			s.gateway.tasks = append(slices.DeleteFunc(s.gateway.tasks, func(t api.Task) bool { return t.ID == task.ID }), task)
		})
		s.receive(api.Event{Type: api.TaskUpdated, Task: &task})
	}
}
