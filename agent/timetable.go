package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"qwenaudio/agent/schedule"
	"qwenaudio/config"
	"qwenaudio/internal/api"
)

// Plan stores a reminder, or with forAgent a task for later, and returns once it is on disk.
func (m *Manager) Plan(request Request, when api.When, forAgent bool) (api.Task, error) {
	if when.TimeZone == "" && request.Zone != time.Local {
		when.TimeZone = request.Zone.String()
	}
	planned, err := schedule.Plan(when, time.Now())
	if err != nil {
		return api.Task{}, failure{ErrTime, err.Error()}
	}
	if err := request.check(); err != nil {
		return api.Task{}, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	switch limit := request.World.Settings.Int(config.ScheduleLimit); {
	case m.broken != nil || m.ctx.Err() != nil:
		return api.Task{}, cmp.Or(m.broken, ErrStopping)
	case !m.World.Settings.On(config.Scheduler):
		return api.Task{}, fail(ErrRequest, "it would never fire, because %s is off", config.Scheduler.Name)
	case len(m.timetable) >= limit:
		return api.Task{}, fail(ErrRequest, "there are already %d schedules: cancel one, or raise %s", len(m.timetable), config.ScheduleLimit.Name)
	}
	r, err := m.draftSchedule(request, forAgent)
	if err != nil {
		return api.Task{}, err
	}
	r.Status, r.Schedule = api.StatusScheduled, &planned
	if err := m.save(r); err != nil {
		return api.Task{}, fmt.Errorf("the schedule could not be saved: %w", err)
	}
	m.enlist(r)
	m.tell(r, api.TaskScheduled)
	m.setAlarm()
	return m.show(r), nil
}

// draftSchedule settles a task's agent, mode and project now, and keeps its brief.
func (m *Manager) draftSchedule(request Request, forAgent bool) (*record, error) {
	if !forAgent {
		r := m.newRecord(request)
		r.Kind = api.KindReminder
		return r, nil
	}
	r, err := m.draft(request)
	if err != nil {
		return nil, err
	}
	r.job.cancel(nil)
	b := r.job.brief
	r.Kind, r.job, r.world = api.KindScheduled, nil, &request.World
	return r, m.store.saveWork(r.ID, work{Brief: b})
}

// Schedules lists them, the soonest first and the paused last.
func (m *Manager) Schedules() ([]api.Task, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	tasks := make([]api.Task, len(m.timetable))
	for i, r := range m.timetable {
		tasks[i] = r.shown()
	}
	slices.SortStableFunc(tasks, api.Sooner)
	return tasks, m.broken
}

// HasSchedules waits for no disk, once the tasks are loaded.
func (m *Manager) HasSchedules() bool {
	<-m.loaded
	return m.scheduled.Load()
}

// SchedulesAbout lists those whose text has these words.
func (m *Manager) SchedulesAbout(words string) []api.Task {
	all, _ := m.Schedules() // a broken file has none
	return slices.DeleteFunc(all, func(task api.Task) bool {
		return !strings.Contains(strings.ToLower(task.Objective), strings.ToLower(words))
	})
}

// withSchedule is with for a task that must still be waiting for its time.
func (m *Manager) withSchedule(name string, do func(*record) error) (api.Task, error) {
	return m.with(name, func(r *record) error {
		if r.Status != api.StatusScheduled || r.Schedule == nil {
			return fail(ErrState, "task %d is %s, not scheduled", r.Number, r.Status)
		}
		defer m.setAlarm()
		return do(r)
	})
}

// pause holds a schedule back, or lets it go on. The times that a repeating one passed meanwhile are not missed.
func (m *Manager) pause(name string, paused bool) (api.Task, error) {
	return m.withSchedule(name, func(r *record) (err error) {
		s := r.anchored()
		if s.Paused == paused {
			return nil
		}
		if s.Paused, s.At = paused, 0; !paused {
			if s.At, err = schedule.Upcoming(s, time.Now()); err != nil {
				return failure{ErrState, err.Error()}
			}
		}
		if err = m.attempt(r, func() { r.Schedule = &s }); err == nil {
			m.tell(r, api.TaskUpdated)
		}
		return err
	})
}

// anchored is a copy of its schedule, since events share the original. The Node edition keeps no first time.
func (r *record) anchored() api.Schedule {
	s := *r.Schedule
	s.First = cmp.Or(s.First, s.At)
	return s
}

// runNow uses up a one-off, and leaves the times of a repeating one as they are.
func (m *Manager) runNow(name string) (fired api.Task, err error) {
	task, err := m.withSchedule(name, func(r *record) error {
		if m.ctx.Err() != nil {
			return ErrStopping
		}
		if earlier := m.lastRuns()[r.ID]; earlier != nil && earlier.job != nil {
			return fail(ErrState, "schedule %d is already running, as task %d", r.Number, earlier.Number)
		}
		round, now := m.newRound(), time.Now()
		run := round.fire(r, now, r.Schedule.Repeats())
		round.commit()
		fired = m.show(run)
		return nil
	})
	if err != nil {
		return task, err
	}
	return fired, nil
}

// setAlarm follows every change of the timetable.
func (m *Manager) setAlarm() {
	m.timetable = slices.DeleteFunc(m.timetable, func(r *record) bool { return r.Status != api.StatusScheduled })
	var next time.Time
	if m.ctx.Err() == nil && m.World.Settings.On(config.Scheduler) {
		for _, r := range m.timetable {
			if r.Schedule.At > 0 && (next.IsZero() || r.Schedule.Due().Before(next)) {
				next = r.Schedule.Due()
			}
		}
	}
	m.alarm.Set(next)
	m.scheduled.Store(len(m.timetable) > 0)
	m.Hold(!next.IsZero())
}
