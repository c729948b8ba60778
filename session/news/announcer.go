// Package news decides what the user is told unasked, and when: tasks' results, and requests for approval.
package news

import (
	"slices"
	"sync"

	"qwenaudio/internal/api"
	"qwenaudio/session"
)

// A Source is where news comes from. None of its functions may wait.
type Source struct {
	Unread   func() []api.Task // oldest first
	MarkRead func(id string)
	Pending  func() []api.Authorization // oldest first
}

// An Announcer gives each piece of news to one listener.
type Announcer struct {
	source Source

	mu        sync.Mutex
	listeners []*Listener
	// telling holds what is being told now, by task or request, so that nobody else tells it too.
	telling map[string]telling
}

type telling struct {
	notice *session.Notice
	to     *Listener
}

// NewAnnouncer returns one with no listeners.
func NewAnnouncer(source Source) *Announcer {
	return &Announcer{source: source, telling: map[string]telling{}}
}

// Observe takes every event about tasks and requests.
func (a *Announcer) Observe(event api.Event) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch event.Type {
	case api.PermissionResolved:
		// Nobody wants to hear a question that they have answered.
		if now, ok := a.telling[event.Permission.ID]; ok {
			now.to.Conversation.Retract(now.notice)
		}
	case api.PermissionRequested, api.TaskCompleted, api.TaskFailed:
		if l := a.chosen(); l != nil && l.away() && (event.Task != nil || event.Permission != nil) {
			l.notify(event)
		}
	default:
		return
	}
	a.nudge()
}

// chosen is who is told: of those who are there, the one with the voice; else the last to have been there. It needs a.mu.
func (a *Announcer) chosen() *Listener {
	if at := slices.IndexFunc(a.listeners, func(l *Listener) bool { return !l.away() && l.HasVoice() }); at >= 0 {
		return a.listeners[at]
	}
	if len(a.listeners) == 0 {
		return nil
	}
	last := slices.MaxFunc(a.listeners, func(x, y *Listener) int { return x.activeAt.Compare(y.activeAt) })
	if at := slices.IndexFunc(a.listeners, func(l *Listener) bool { return l.HasVoice() }); at >= 0 && last.away() {
		return a.listeners[at] // only there can a reminder be heard from across the room
	}
	return last
}

// nudge needs a.mu.
func (a *Announcer) nudge() {
	if l := a.chosen(); l != nil {
		l.Conversation.Nudge()
	}
}
