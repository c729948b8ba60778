package channel

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/queue"
	"qwenaudio/session/news"
)

// firstRefusal leaves a result to a command that waits for it, such as `tasks wait`.
const firstRefusal = 500 * time.Millisecond

// An Item is one piece of news: a request, or else how its Task ended.
type Item struct {
	Task    api.Task // zero for a request of one of the assistant's own tools
	Request *api.Authorization
	// Title is one line. Body is the whole result, command or diff, and may be empty.
	Title, Body string
}

func (i Item) text() string { return strings.TrimSpace(i.Title + "\n\n" + i.Body) }

func (i Item) conversation() string {
	if i.Request != nil && i.Request.SessionID != "" {
		return i.Request.SessionID
	}
	return i.Task.SessionID
}

// An Outlet is a way to the user. It is told of an item again and again while that is unread or pending, and must not wait for the network.
type Outlet interface {
	Tell(item Item, away bool)
	Resolved(api.Authorization)
}

// A Desk is where a Courier finds its news.
type Desk struct {
	Unread  func() []api.Task
	Pending func() []api.Authorization
	Find    func(taskID string) (api.Task, bool)
	// WatchedFor is how much longer someone counts as being at a screen.
	WatchedFor func() time.Duration
	Locale     string
}

// A Courier offers news to outlets: as it comes, and again when the last screen is left.
type Courier struct {
	desk   Desk
	events *queue.Queue[api.Event]
}

// NewCourier returns one that keeps what it observes until it runs.
func NewCourier(desk Desk) *Courier { return &Courier{desk: desk, events: queue.New[api.Event]()} }

// Observe takes any event, and does not wait.
func (c *Courier) Observe(event api.Event) {
	switch event.Type {
	case api.TaskCompleted, api.TaskFailed, api.PermissionRequested, api.PermissionResolved:
		c.events.Push(event)
	}
}

// Nudge has it look again at what waits, and at who is there.
func (c *Courier) Nudge() { c.events.Push(api.Event{}) }

// Run returns when ctx is done.
func (c *Courier) Run(ctx context.Context, outlets []Outlet) {
	words := wordsFor(c.desk.Locale)
	again := time.AfterFunc(0, c.Nudge)
	defer again.Stop()
	for events := c.events.Take(ctx); len(events) > 0; events = c.events.Take(ctx) {
		watched := c.desk.WatchedFor()
		items, young := c.waiting(words)
		for _, event := range events {
			switch {
			case event.Type == api.PermissionResolved:
				for _, outlet := range outlets {
					outlet.Resolved(*event.Permission)
				}
			case event.Permission == nil && event.Task != nil && event.Task.Unread():
				// A screen may have told it by now: to an empty room, if it is a reminder, or to someone who asked elsewhere.
				item := c.result(*event.Task)
				for _, outlet := range outlets {
					outlet.Tell(item, watched == 0 && item.Task.Kind == api.KindReminder)
				}
			}
		}
		for _, item := range items {
			for _, outlet := range outlets {
				outlet.Tell(item, watched == 0)
			}
		}
		switch {
		case young:
			again.Reset(firstRefusal)
		case watched > 0 && len(items) > 0:
			again.Reset(watched)
		default:
			again.Stop()
		}
	}
}

// waiting lists what is unread or pending, and reports whether it left out a result that has only just come.
func (c *Courier) waiting(w *words) (items []Item, young bool) {
	for _, task := range c.desk.Unread() {
		if time.Since(time.UnixMilli(task.CompletedAt)).Abs() < firstRefusal {
			young = true
		} else {
			items = append(items, c.result(task))
		}
	}
	for _, request := range c.desk.Pending() {
		item := Item{Request: &request, Title: fmt.Sprintf(w.ToolAsks, plain.Line(request.Asker)), Body: plain.Text(request.Summary)}
		if task, ok := c.desk.Find(request.WorkID); ok {
			item.Task, item.Title = task, fmt.Sprintf(w.TaskAsks, task.Number, plain.Line(request.Project))
		}
		items = append(items, item)
	}
	return items, young
}

func (c *Courier) result(task api.Task) Item {
	zone := time.Local
	if task.Schedule != nil {
		zone = task.Schedule.Zone()
	}
	title := news.Notifications([]api.Event{{Task: &task}}, c.desk.Locale, zone)[0]
	if task.Kind == api.KindReminder && strings.HasSuffix(title, task.Objective) {
		return Item{Task: task, Title: title}
	}
	if task.Kind != api.KindReminder && task.Kind != api.KindHeartbeat {
		title += " (" + plain.Clip(plain.Line(task.Objective), 80) + ")"
	}
	parts := slices.DeleteFunc([]string{lang.In(c.desk.Locale, task.Error), task.Result, lang.In(c.desk.Locale, task.Note)}, func(part string) bool { return part == "" })
	return Item{Task: task, Title: title, Body: plain.Text(strings.Join(parts, "\n\n"))}
}
