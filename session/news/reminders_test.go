package news_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"qwenaudio/internal/api"
)

func (r *room) remind(text string, due time.Time) {
	task := api.Task{ID: text, Kind: api.KindReminder, Status: api.StatusCompleted, Objective: text, Schedule: &api.Schedule{At: due.UnixMilli()}}
	r.mu.Lock()
	r.unread = append(r.unread, task)
	r.mu.Unlock()
	r.announcer.Observe(api.Event{Type: api.TaskCompleted, Task: &task})
	synctest.Wait()
}

func TestATimerRingsForSomeoneWhoHasLeftTheKeys(t *testing.T) {
	inRoom(t, func(r *room) {
		time.Sleep(2 * awayAfter)
		r.finish(1, "")
		r.remind("The tea is ready.", time.Now())
		r.expect(2, "(notified) Task 1 is done.", "(notified) Reminder: The tea is ready.", "Reminder: The tea is ready.")
		r.hearItOut()
		r.expect(1)
		r.listener.Present()
		r.expect(1, "While you were away: Task 1 is done.")
	})
}

func TestAMissedReminderIsSaidOnceWithItsTime(t *testing.T) {
	inRoom(t, func(r *room) {
		due := time.Now().Add(-48 * time.Hour)
		r.remind("Call home.", due)
		r.expect(1, fmt.Sprintf("A reminder was due on %s: Call home.", due.Format("January 2 at 3:04 PM")))
		r.hearItOut()
		time.Sleep(time.Hour)
		r.listener.Present()
		r.expect(0)
	})
}
