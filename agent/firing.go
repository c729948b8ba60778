package agent

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"qwenaudio/agent/backend"
	"qwenaudio/agent/schedule"
	"qwenaudio/config"
	"qwenaudio/internal/api"
)

const (
	// missedAfter is how late a scheduled task may still start. A reminder is given however late it is.
	missedAfter = time.Hour
	dueLayout   = "Mon 2006-01-02 15:04 MST"
)

// A round is the schedules that fire at one moment. All its changes reach the disk in one write, before any is told or run.
type round struct {
	m        *Manager
	lastRuns map[string]*record
	changed  []*record
	events   [][]api.Type // for each of changed
}

func (m *Manager) newRound() *round { return &round{m: m, lastRuns: m.lastRuns()} }

// lastRuns has the newest reminder or task of each repeating schedule, by the schedule's id.
func (m *Manager) lastRuns() map[string]*record {
	runs := map[string]*record{}
	for _, r := range m.records {
		if r.Schedule != nil && r.Schedule.Of != "" {
			runs[r.Schedule.Of] = r
		}
	}
	return runs
}

func (o *round) note(r *record, events ...api.Type) {
	o.changed, o.events = append(o.changed, r), append(o.events, events)
}

func (o *round) commit() {
	m := o.m
	if len(o.changed) == 0 {
		return
	}
	if err := m.save(o.changed...); err != nil {
		m.retrySaving(fmt.Errorf("schedules that fired could not be saved: %w", err), o.changed...)
	}
	for i, r := range o.changed {
		for _, kind := range o.events[i] {
			m.tell(r, kind)
		}
	}
	m.dispatch()
}

// ring fires all that is due, oldest first.
func (m *Manager) ring() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.ctx.Err() != nil {
		return
	}
	round, now := m.newRound(), time.Now()
	due := slices.DeleteFunc(slices.Clone(m.timetable), func(r *record) bool { return r.Schedule.At <= 0 || r.Schedule.At > now.UnixMilli() })
	slices.SortStableFunc(due, func(a, b *record) int { return cmp.Compare(a.Schedule.At, b.Schedule.At) })
	for _, r := range due {
		round.advance(r, now)
	}
	round.commit()
	m.setAlarm()
}

// advance fires a schedule once, however many of its times have passed, and gives it its next.
func (o *round) advance(r *record, now time.Time) {
	s := r.anchored()
	rule, _ := schedule.RuleOf(s) // one that cannot be read fires once
	if rule == nil {
		o.fire(r, s.Due(), false)
		return
	}
	due, next := rule.Latest(s.Due(), now), rule.Next(now)
	switch earlier := o.lastRuns[r.ID]; {
	case next.IsZero():
		o.fire(r, due, false)
		return
	case earlier != nil && earlier.Schedule.At == due.UnixMilli(): // a crash tore the write that would have moved it on
	case earlier != nil && earlier.job != nil:
		earlier.Note = fmt.Sprintf("the run due %s was left out, because this one had not ended", due.In(s.Zone()).Format(dueLayout))
		o.note(earlier, api.TaskUpdated)
	default:
		o.fire(r, due, true)
	}
	s.At = next.UnixMilli()
	r.Schedule = &s
	o.note(r, api.TaskUpdated)
}

// fire makes a schedule into a reminder or a task: itself, or a copy if it goes on.
func (o *round) fire(r *record, due time.Time, goesOn bool) *record {
	m, run, s := o.m, r, *r.Schedule
	if goesOn {
		run = &record{stored: []byte(blankRecord), Task: r.Task, Origin: r.Origin, InGit: r.InGit, Subdirectory: r.Subdirectory}
		run.ID, run.Number, run.TurnID, run.CreatedAt = newID(), m.next, "", time.Now().UnixMilli()
		s = api.Schedule{Type: s.Type, Recurrence: api.OneOff, TimeZone: s.TimeZone, Of: r.ID}
	}
	s.At, s.Paused = due.UnixMilli(), false
	run.Schedule, run.Status, run.NotificationStatus = &s, api.StatusQueued, api.NotificationNone
	if goesOn {
		m.enlist(run)
	}
	m.Log.Info("schedule.fired", "taskId", run.ID, "kind", run.Kind, "lateMs", time.Since(due).Milliseconds())
	if r.Kind == api.KindReminder {
		run.Result = run.Objective
		run.end(api.StatusCompleted, time.Now())
	} else if err := m.enqueue(run, r); err != nil {
		run.Error = err.Error()
		run.end(api.StatusFailed, time.Now())
	} else {
		o.note(run, api.TaskFired)
		return run
	}
	// What was never heard is said once, not once for each time.
	if earlier := o.lastRuns[r.ID]; earlier != nil && earlier.Unread() && earlier.StartedAt == 0 {
		earlier.NotificationStatus = api.NotificationNone
		o.note(earlier, api.TaskUpdated)
	}
	o.note(run, api.TaskFired, run.endEvent())
	return run
}

// enqueue readies a run of a scheduled task, as it was planned.
func (m *Manager) enqueue(run, planned *record) error {
	w, err := m.store.readWork(planned.ID)
	if err != nil {
		return err
	}
	w.Brief.Preferences = m.Preferences()
	world := *cmp.Or(planned.world, new(w.Brief.restore(m.World)))
	chosen, err := backend.Choose(world, run.Agent)
	if err == nil && run.Agent == "" { // the Node edition's has neither agent nor project
		run.Agent, run.Mode, err = chosen.Name, chosen.Mode, m.place(run, Request{}, chosen.Workspace)
	}
	if err := cmp.Or(m.store.saveWork(run.ID, w), run.miss(), err); err != nil {
		return err
	}
	if chosen.Mode != run.Mode && chosen.Mode == config.FullMode {
		return fmt.Errorf("it was scheduled in %s mode, and %s would now ask for nothing: a retry runs it so", run.Mode, run.Agent)
	}
	if run.Schedule.Late(time.Now()) {
		run.Note = "it ran late: it was due " + run.dueText()
	}
	run.job = newJob(m.ctx, world, chosen, w.Brief)
	m.active = append(m.active, run)
	return nil
}

// miss marks a scheduled task that is too late to start unasked, and says so.
func (r *record) miss() error {
	if r.Schedule == nil || time.Since(r.Schedule.Due()) <= missedAfter {
		return nil
	}
	s := *r.Schedule
	s.Missed, r.Schedule = true, &s
	return fmt.Errorf("it was due %s, while the gateway was stopped or the machine asleep, and was not run: a retry runs it now", r.dueText())
}

func (r *record) dueText() string { return r.Schedule.Due().In(r.Schedule.Zone()).Format(dueLayout) }
