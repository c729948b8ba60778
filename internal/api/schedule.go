package api

import (
	"cmp"
	"math"
	"time"
)

// Routes of schedules. One that exists is a task, and is acted on below TasksPath.
const (
	SchedulesPath = "/api/schedules"
	// HeartbeatPath takes a POST, which runs the heartbeat now and answers with its task.
	HeartbeatPath = "/api/heartbeat"
)

// Events about schedules.
const (
	TaskScheduled Type = "task.scheduled"
	// TaskFired carries the reminder or task that has come due. A reminder's TaskCompleted follows at once.
	TaskFired Type = "task.scheduled.fired"
)

// What can be done to a schedule.
const (
	PauseSchedule  TaskAction = "pause"
	ResumeSchedule TaskAction = "resume"
	RunSchedule    TaskAction = "run" // answers with the reminder or task that it fired
)

// Values of Task.Kind, besides "work".
const (
	KindReminder  = "reminder"
	KindScheduled = "scheduled_task"
	KindHeartbeat = "heartbeat"
)

// Values of Schedule.Recurrence.
const (
	OneOff   = "once"
	Daily    = "daily"
	Weekly   = "weekly"
	Weekdays = "weekdays"
	Cron     = "cron"
)

// lateAfter is the delay from which it is said when something was due.
const lateAfter = 2 * time.Minute

// A Schedule says when a task is due or, once that has fired, when it was. Times are Unix milliseconds.
type Schedule struct {
	Type string `json:"type"`
	// At is left out while it is paused, so that the Node edition does not fire it either.
	At         int64  `json:"at,omitempty"`
	Recurrence string `json:"recurrence"`
	Cron       string `json:"cron,omitempty"`
	// TimeZone is an IANA name; empty for the gateway's own.
	TimeZone string `json:"timeZone,omitempty"`
	// First is the time that was asked for, whose time of day and weekday repeat.
	First  int64 `json:"firstAt,omitempty"`
	Paused bool  `json:"paused,omitempty"`
	// Of is the id of the repeating schedule that fired this.
	Of string `json:"scheduleId,omitempty"`
	// Missed marks a task that was not run, because its time was long past.
	Missed bool `json:"missed,omitempty"`
}

// Zone is the one whose clocks it keeps to.
func (s Schedule) Zone() *time.Location {
	if zone, err := time.LoadLocation(cmp.Or(s.TimeZone, "Local")); err == nil {
		return zone
	}
	return time.Local
}

// Due is At as a time.
func (s Schedule) Due() time.Time { return time.UnixMilli(s.At) }

// Late reports whether a moment is well past its time.
func (s Schedule) Late(at time.Time) bool { return s.At > 0 && at.Sub(s.Due()) > lateAfter }

// Repeats reports whether it fires more than once.
func (s Schedule) Repeats() bool { return s.Recurrence != OneOff && s.Recurrence != "" }

// Routine reports a heartbeat that has had nothing to say.
func (t Task) Routine() bool {
	return t.Kind == KindHeartbeat && t.NotificationStatus == NotificationNone
}

// A When is a time as it is asked for: At with a Recurrence, or else Cron.
type When struct {
	// At is a delay such as "20m", an ISO time, or a time of day such as "9:00" or "fri 17:30".
	At         string `json:"at,omitempty"`
	Recurrence string `json:"recurrence,omitempty"`
	Cron       string `json:"cron,omitempty"`
	TimeZone   string `json:"timeZone,omitempty"` // unset, the client's
}

// A NewSchedule is the body of a POST to SchedulesPath.
type NewSchedule struct {
	When
	Objective string `json:"objective"`
	// Task gives it to an agent. Otherwise it is a reminder, and the rest does not apply.
	Task     bool   `json:"task,omitempty"`
	Agent    string `json:"agent,omitempty"`
	Project  string `json:"project,omitempty"`
	ReadOnly bool   `json:"readOnly,omitempty"`
}

// A ScheduleList is the answer on SchedulesPath.
type ScheduleList struct {
	Schedules []Task     `json:"schedules"`           // the soonest first, the paused last
	Heartbeat *Heartbeat `json:"heartbeat,omitempty"` // nil while it is off
}

// A Heartbeat is when HEARTBEAT.md is next run.
type Heartbeat struct {
	At    int64  `json:"at"`
	Every string `json:"every"`
	File  string `json:"file"`
	// Problem is why it would be skipped.
	Problem string `json:"problem,omitempty"`
}

// Sooner orders scheduled tasks by their next time, after all others and with the paused last.
func Sooner(a, b Task) int {
	next := func(t Task) int64 {
		if t.Status != StatusScheduled || t.Schedule == nil {
			return 0
		}
		return cmp.Or(t.Schedule.At, math.MaxInt64)
	}
	return cmp.Compare(next(a), next(b))
}
