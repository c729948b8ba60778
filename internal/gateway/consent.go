package gateway

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/safefile"
	"qwenaudio/session/news"
	"qwenaudio/session/tools"
	"qwenaudio/session/tools/consent"
)

// clerk takes the peer's spoken answers. listener is nil for a script.
func (p *peer) clerk(listener *news.Listener) *consent.Clerk {
	desk, conversation, answerable := p.gateway.desk, p.session, p.answerable()
	return &consent.Clerk{
		Answerable: func() []api.Authorization {
			requests := desk.Pending()
			if listener != nil {
				// An answer is to the question that was put, or if none was, to the one on the screen.
				asked := listener.Asked()
				at := max(slices.IndexFunc(requests, func(request api.Authorization) bool { return request.ID == asked }), 0)
				requests = requests[at:min(at+1, len(requests))]
			}
			return slices.DeleteFunc(requests, func(request api.Authorization) bool { return !answerable(request) })
		},
		// A script is put no questions.
		Heard: func(id string, by time.Time) bool { return listener == nil || listener.Heard(id, by) },
		Settle: func(ctx context.Context, turn *tools.Turn, id string, decision api.Decision) (string, error) {
			return conversation.Outcome(ctx, turn, id, func() error {
				_, err := desk.Settle(id, decision)
				return err
			})
		},
	}
}

// answerable keeps a spoken answer to the requests of its own conversation and project.
func (p *peer) answerable() func(api.Authorization) bool {
	g, sessionID, near := p.gateway, p.sessionID, p.gateway.near(p.world, p.sessionID)
	return func(request api.Authorization) bool {
		if task, ok := g.tasks.find(request.WorkID); ok {
			return near(task)
		}
		return request.SessionID == sessionID
	}
}

// near tells the tasks of a conversation, of the project that its client is in, and of the workspace.
func (g *gateway) near(w world, sessionID string) func(api.Task) bool {
	directory, workspace := safefile.Resolved(w.directory), safefile.Resolved(g.Config.Dirs.Workspace()) // as a task's project is
	return func(task api.Task) bool {
		inside, err := filepath.Rel(task.Project, directory)
		return task.SessionID == sessionID || task.Project == workspace || err == nil && filepath.IsLocal(inside)
	}
}
