package news

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/session"
)

const (
	// maxReminders is how many are said at once. Others are only counted, and stay unread.
	maxReminders = 8
	// reminderLength is how much of one is said, in characters. The screen has all of it.
	reminderLength = 300
)

func isReminder(task api.Task) bool {
	return task.Kind == api.KindReminder && task.Status == api.StatusCompleted
}

// due is the time of day, with the date unless that is today's.
func (w *wording) due(s *api.Schedule) string {
	at := s.Due().In(w.zone)
	if at.Format(time.DateOnly) == time.Now().In(w.zone).Format(time.DateOnly) {
		return at.Format(w.Today)
	}
	return at.Format(w.OtherDay)
}

// reminder says when it was due, if that was not just now.
func (w *wording) reminder(task api.Task) string {
	text := plain.Clip(plain.Line(task.Objective), reminderLength)
	if task.Schedule != nil && task.Schedule.Late(time.Now()) {
		return fmt.Sprintf(w.MissedReminder, w.due(task.Schedule), text)
	}
	return fmt.Sprintf(w.Reminder, text)
}

func (w *wording) reminders(told []api.Task, others int) *session.Notice {
	notice := &session.Notice{Origin: api.FromAnnouncement}
	var say []string
	for _, task := range told {
		say, notice.TaskIDs = append(say, w.reminder(task)), append(notice.TaskIDs, task.ID)
	}
	notice.Say = strings.Join(append(say, w.more(others)...), "\n")
	notice.Context = fmt.Sprintf("The user asked to be reminded of this, and it is time. Do not act on it. Say just this to them: %q", notice.Say)
	return notice
}

// ring tells the reminders among what is unread, even to a user who is away from the keys: a timer is set in order to leave them.
// It needs the announcer's lock.
func (l *Listener) ring(unread []api.Task) *session.Notice {
	due := slices.DeleteFunc(slices.Clone(unread), func(task api.Task) bool { return !isReminder(task) || !l.untold(task.ID) })
	if len(due) == 0 {
		return nil
	}
	notice := l.words.reminders(l.newest(due, maxReminders))
	return l.tell(notice, notice.TaskIDs, l.announcer.source.MarkRead)
}
