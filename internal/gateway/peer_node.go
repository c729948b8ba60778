package gateway

import (
	"cmp"

	"qwenaudio/internal/api"
)

// sendNodeStyle passes on news of tasks in the shapes that the Node edition's clients need.
func (p *peer) sendNodeStyle(event api.Event) {
	if request := event.Permission; request != nil && event.Task == nil {
		// They look for a request only inside a task, and fail without one. So it poses as one until it is settled.
		event.Task = &api.Task{
			ID: request.ID, WorkID: request.ID, Kind: "work", Status: api.StatusRunning, WorkState: "active",
			Objective: cmp.Or(request.Subject, request.Summary), SessionID: request.SessionID, TurnID: request.TurnID,
			CreatedAt: request.CreatedAt, Authorization: request, NotificationStatus: api.NotificationNone,
		}
		if event.Type == api.PermissionResolved {
			defer p.send(api.Event{Type: api.TaskDelivered, Task: event.Task})
		}
	}
	p.send(event)
	if task := event.Task; event.Type == api.TaskCompleted && task.SessionID == p.sessionID {
		for _, item := range p.gateway.tasks.manager.Timeline(p.sessionID) {
			if item.TaskID == task.ID {
				p.send(api.Event{Type: api.TimelineInline, Item: &item})
			}
		}
	}
}
