package news

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"qwenaudio/assets"
	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/session"
	"qwenaudio/session/spoken"
	"qwenaudio/session/tools"
)

// maxSubject is the longest that is said aloud. A part of a command could pass for all of it, so a longer one is only shown.
const maxSubject = 80

// wording is assets/text/news. Most are formats for package fmt.
type wording struct {
	Away, Completed, Failed, Interrupted, More, OneMore string
	Elsewhere, VoiceAsks, OnScreen                      string
	Reminder, MissedReminder, Missed, RanLate           string
	Heartbeat, HeartbeatFailed                          string
	Today, OtherDay                                     string            // layouts for package time
	TaskAsks                                            map[string]string // by category

	locale string
	zone   *time.Location
}

func newWording(locale string, zone *time.Location) *wording {
	w := assets.Words[wording]("news", locale)
	w.locale, w.zone = locale, zone
	return w
}

// headline says how a task ended, and nothing of what it holds.
func (w *wording) headline(task api.Task) string {
	switch {
	case task.Schedule != nil && task.Schedule.Missed:
		return fmt.Sprintf(w.Missed, task.Number, w.due(task.Schedule))
	case task.Kind == api.KindHeartbeat && task.Status == api.StatusCompleted:
		return fmt.Sprintf(w.Heartbeat, task.Number)
	case task.Kind == api.KindHeartbeat:
		return fmt.Sprintf(w.HeartbeatFailed, task.Number)
	case task.Status == api.StatusCompleted && task.Schedule != nil && task.Schedule.Late(time.UnixMilli(task.StartedAt)):
		return fmt.Sprintf(w.RanLate, task.Number, w.due(task.Schedule))
	case task.Interrupted:
		return fmt.Sprintf(w.Interrupted, task.Number)
	case task.Status == api.StatusCompleted:
		return fmt.Sprintf(w.Completed, task.Number)
	}
	return fmt.Sprintf(w.Failed, task.Number)
}

func (w *wording) result(task api.Task) string {
	if task.Interrupted || task.Schedule != nil && task.Schedule.Missed {
		return w.headline(task)
	}
	return strings.TrimSpace(w.headline(task) + " " + spoken.Gist(plain.Text(cmp.Or(lang.In(w.locale, task.Error), task.Result))))
}

// results tells of some tasks, and counts the others. Each gets its share of room in the model's context.
func (w *wording) results(told []api.Task, others, room int, returned bool) *session.Notice {
	notice := &session.Notice{Origin: api.FromAnnouncement}
	var say, context []string
	if returned {
		say = append(say, w.Away)
	}
	for _, task := range told {
		say, notice.TaskIDs = append(say, w.result(task)), append(notice.TaskIDs, task.ID)
		report := strings.TrimSpace(task.Error + "\n" + task.Result)
		context = append(context, fmt.Sprintf("Task %d (%q) has ended as %s. Its report: %q",
			task.Number, plain.Clip(task.Objective, 200), task.Status, plain.Clip(report, room/len(told))))
	}
	say = append(say, w.more(others)...)
	if others > 0 {
		context = append(context, fmt.Sprintf("Other results that wait in the Tasks view: %d.", others))
	}
	notice.Say = strings.Join(say, " ")
	notice.Context = strings.Join(append(context, tools.Untrusted, "Tell the user the outcome, in one sentence for each task. The whole is on their screen."), "\n")
	return notice
}

// more counts what is left untold, if anything is.
func (w *wording) more(others int) []string {
	switch others {
	case 0:
		return nil
	case 1:
		return []string{w.OneMore}
	}
	return []string{fmt.Sprintf(w.More, others)}
}

// Notifications words some events for a desktop, as a few at most.
func Notifications(events []api.Event, locale string, zone *time.Location) (texts []string) {
	words, others := newWording(locale, zone), max(len(events)-maxResults, 0)
	for _, event := range events[others:] {
		texts = append(texts, words.notification(event))
	}
	return append(texts, words.more(others)...)
}

// notification leaves out what a task says: a desktop shows it to whoever passes. A reminder is no use without its words.
func (w *wording) notification(event api.Event) string {
	switch request := event.Permission; {
	case request != nil:
		return w.question(api.Authorization{WorkID: request.WorkID, TaskNumber: request.TaskNumber, Project: request.Project}, false)
	case isReminder(*event.Task):
		return w.reminder(*event.Task)
	}
	return w.headline(*event.Task)
}

// question asks for approval, or if a spoken answer would not count, points to the screen.
func (w *wording) question(request api.Authorization, answerable bool) string {
	subject := plain.Line(request.Subject)
	if subject == "" || spoken.Length(subject) > maxSubject || strings.ContainsAny(subject, "`*_[]<>|…") && request.Category == "run" {
		subject = w.OnScreen
	}
	switch {
	case request.WorkID == "":
		return fmt.Sprintf(w.VoiceAsks, subject)
	case !answerable:
		return fmt.Sprintf(w.Elsewhere, request.TaskNumber, plain.Line(filepath.Base(request.Project)))
	}
	return fmt.Sprintf(cmp.Or(w.TaskAsks[request.Category], w.TaskAsks[""]), request.TaskNumber, subject)
}

func (w *wording) ask(request api.Authorization, answerable bool) *session.Notice {
	notice := &session.Notice{Origin: api.FromPermission, Say: w.question(request, answerable)}
	notice.Context = fmt.Sprintf("Request %s waits for the user's approval. Do not answer it yourself. Say just this to them: %q", request.ID, notice.Say)
	if request.WorkID != "" {
		notice.TaskIDs = []string{request.WorkID}
	}
	return notice
}
