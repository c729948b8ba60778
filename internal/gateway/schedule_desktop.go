package gateway

import (
	"slices"
	"sync"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/notify"
	"qwenaudio/session/news"
)

// gatherFor lets what was missed come as one, and the client that has just launched the gateway arrive.
const gatherFor = 500 * time.Millisecond

// A desktop shows what comes of schedules while no conversation is open. It all stays unread.
type desktop struct {
	g *gateway

	mu      sync.Mutex
	waiting []api.Event
	sending int
}

// observe is told of every event that is published, and must not wait.
func (d *desktop) observe(event api.Event) {
	timed := event.Task != nil && (event.Task.Schedule != nil || event.Task.Kind == api.KindHeartbeat)
	if !timed || !slices.Contains([]api.Type{api.TaskCompleted, api.TaskFailed, api.PermissionRequested}, event.Type) {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.waiting = append(d.waiting, event); len(d.waiting) == 1 {
		d.sending++
		d.g.life.hold("notification", true)
		time.AfterFunc(gatherFor, d.send)
	}
}

func (d *desktop) send() {
	d.mu.Lock()
	events := d.waiting
	d.waiting = nil
	d.mu.Unlock()
	if w := d.g.ownWorld(); !d.g.announcer.Attended() {
		for _, text := range news.Notifications(events, w.locale, w.zone) {
			if err := notify.Desktop(d.g.life.over, text); err != nil {
				d.g.Log.Warn("schedule.notification_failed", "message", err)
			}
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sending--
	d.g.life.hold("notification", d.sending > 0)
}
