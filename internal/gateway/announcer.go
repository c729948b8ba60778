package gateway

import (
	"context"
	"math"
	"path/filepath"
	"slices"
	"time"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/session/news"
	"qwenaudio/session/tools"
	"qwenaudio/session/tools/consent"
)

func (g *gateway) newAnnouncer() *news.Announcer {
	return news.NewAnnouncer(news.Source{Unread: g.tasks.unread, MarkRead: g.tasks.markRead, Pending: g.desk.Pending})
}

// listen makes the peer one whom news is told to.
func (p *peer) listen() *news.Listener {
	floor, contender, settings := &p.gateway.floor, p.contender, p.world.settings
	awayAfter := settings.Millis(config.AwayAfter)
	if p.hello.NodeStyle() {
		awayAfter = math.MaxInt64 // it reports no key presses, and shows no notifications
	}
	return p.gateway.announcer.Join(news.Seat{
		Conversation: p.session, Send: p.send, Locale: p.world.locale, Zone: p.world.zone, Answerable: p.answerable(),
		HasVoice:     func() bool { return contender != nil && floor.heldBy(contender) },
		TakeVoice:    func() bool { return contender != nil && floor.claim(contender, false) },
		AwayAfter:    awayAfter,
		Delay:        max(settings.Millis(config.AnnouncementBatch), settings.Millis(config.AnnouncementQuiet)),
		ContextRunes: settings.Int(config.ResultContext),
	})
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

// near tells the tasks of a conversation, and of the project that its client is in.
func (g *gateway) near(w world, sessionID string) func(api.Task) bool {
	directory := w.directory
	if real, err := filepath.EvalSymlinks(directory); err == nil && directory != "" {
		directory = real
	}
	return func(task api.Task) bool {
		inside, err := filepath.Rel(task.Project, directory)
		noProject := task.Project == filepath.Join(g.Config.Dirs.Data, "workspace")
		return task.SessionID == sessionID || noProject || err == nil && filepath.IsLocal(inside)
	}
}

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
