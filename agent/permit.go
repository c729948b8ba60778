package agent

import (
	"cmp"
	"context"
	"slices"

	"qwenaudio/internal/api"
	"qwenaudio/internal/approval"
)

// A listener takes what an agent says and asks during one task.
type listener struct {
	*transcript
	run *runner
}

// Permit puts an agent's request to the user, unless the whole task was allowed.
func (l listener) Permit(ctx context.Context, question api.Authorization) api.Decision {
	run, m := l.run, l.run.m
	question.WorkID, question.TaskNumber, question.Asker, question.Project = run.task.ID, run.task.Number, run.task.Agent, run.task.Project
	if len(question.Choices) == 0 {
		question.Choices = []api.Decision{api.Once, api.Reject}
	}
	question.Choices = slices.Insert(slices.Clone(question.Choices), len(question.Choices)-1, api.WholeTask)
	var request *approval.Request
	run.update(func(r *record) {
		if !run.allowAll && run.ctx.Err() == nil {
			request = m.Desk.Post(question)
			m.tellWatchers(api.Event{Type: api.PermissionRequested, Task: new(m.show(r)), Permission: &request.Authorization})
		}
	})
	if request == nil && run.ctx.Err() != nil {
		return ""
	} else if request == nil {
		return api.Once
	}

	ctx, withdraw := context.WithCancel(ctx)
	defer withdraw()
	defer context.AfterFunc(run.ctx, withdraw)()
	decision := request.Wait(ctx)
	run.update(func(r *record) { run.decided(r, request.Authorization, decision) })
	l.touch()
	if decision == api.WholeTask {
		return api.Once
	}
	return decision
}

func (run *runner) decided(r *record, request api.Authorization, decision api.Decision) {
	m := run.m
	request.Decision, request.Status, r.Stalled = decision, api.Approved, false
	switch decision {
	case "":
		request.Status = api.Withdrawn
	case api.Reject:
		request.Status, run.refused = api.Denied, cmp.Or(request.Subject, request.Category)
	case api.WholeTask:
		run.allowAll = true
		for _, other := range m.requestsOf(r.ID) {
			_, _ = m.Desk.Settle(other.ID, api.Once) // the user may have been quicker
		}
	}
	m.tellWatchers(api.Event{Type: api.PermissionResolved, Task: new(m.show(r)), Permission: &request})
}

// requestsOf lists a task's pending requests, oldest first.
func (m *Manager) requestsOf(id string) []api.Authorization {
	return slices.DeleteFunc(m.Desk.Pending(), func(request api.Authorization) bool { return request.WorkID != id })
}
