package gateway

import (
	"errors"
	"net/http"
	"slices"

	"qwenaudio/internal/api"
	"qwenaudio/internal/approval"
)

func permissionEvent(request api.Authorization) api.Event {
	if request.Status == api.Pending {
		return api.Event{Type: api.PermissionRequested, Permission: &request}
	}
	return api.Event{Type: api.PermissionResolved, Permission: &request}
}

// withTask adds the task whose request it is. Older clients look for the request there.
func (g *gateway) withTask(event api.Event) api.Event {
	if task, ok := g.tasks.find(event.Permission.WorkID); ok {
		if event.Task = &task; event.Type == api.PermissionRequested {
			task.Authorization = event.Permission
		}
	}
	return event
}

func (g *gateway) permissionRoutes(routes *http.ServeMux) {
	routes.HandleFunc("GET "+api.PermissionsPath, func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, struct {
			Permissions []api.Authorization `json:"permissions"`
		}{append([]api.Authorization{}, g.desk.Pending()...)})
	})
	routes.HandleFunc("POST "+api.PermissionsPath+"/{id}", func(w http.ResponseWriter, r *http.Request) {
		var verdict api.Verdict
		if !readBody(w, r, &verdict) {
			return
		}
		// The Node edition's clients can say only always or reject. Where no lasting approval is on offer, they get the least.
		if !isPrivate(r) && verdict.Decision == api.Always && slices.ContainsFunc(g.desk.Pending(), func(request api.Authorization) bool {
			return request.ID == r.PathValue("id") && !slices.Contains(request.Choices, api.Always)
		}) {
			verdict.Decision = api.Once
		}
		switch outcome, err := g.desk.Settle(r.PathValue("id"), verdict.Decision); {
		case errors.Is(err, approval.ErrUnknown):
			refuse(w, http.StatusNotFound, err)
		case err != nil:
			refuse(w, http.StatusBadRequest, err)
		default:
			reply(w, http.StatusOK, outcome)
		}
	})
}
