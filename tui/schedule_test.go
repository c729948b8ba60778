package tui

import (
	"context"
	"fmt"
	"testing"
	"time"

	"qwenaudio/internal/api"
)

func someSchedule(number int, kind, objective string, in time.Duration) api.Task {
	task := api.Task{ID: fmt.Sprintf("t%d", number), Number: number, Kind: kind, Status: api.StatusScheduled, Objective: objective}
	task.Schedule = &api.Schedule{At: time.Now().Add(in).UnixMilli(), Recurrence: api.Daily}
	return task
}

func (g *fakeGateway) AddSchedule(_ context.Context, asked api.NewSchedule) (api.Task, error) {
	_, err := g.note("", fmt.Sprintf("schedule %q at=%q %s cron=%s task=%t agent=%s", asked.Objective, asked.At, asked.Recurrence, asked.Cron, asked.Task, asked.Agent))
	return someSchedule(99, api.KindReminder, asked.Objective, time.Hour), err
}

func TestSchedulesAreListedByTheirTimeAndActedOn(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		tea, build := someSchedule(1, api.KindReminder, "Tea", time.Minute), someSchedule(2, api.KindScheduled, "Check the build", time.Hour)
		s.report(build, tea)
		s.send(tab)
		s.shows("due "+tea.Schedule.Due().Format("Mon Jan 2 15:04:05")+" · daily", "p pause", "r run now")
		s.write("fp")
		s.called("pause t1")
		tea.Schedule = &api.Schedule{Paused: true, Recurrence: api.Daily}
		s.report(tea)
		s.wait(10 * time.Second)
		s.shows("paused · daily", "p resume", "2 of 2")
		s.write("pkrx")
		s.called("resume t1", "run t2", "cancel t2")
	})
}

func TestANewScheduleIsAReminderUnlessAnAgentIsChosen(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		aDaysWork(s)
		s.submit("sTea")
		s.shows("New schedule", "● reminder", "○ OpenCode")
		s.submit("weekdays 9:00")
		s.called(`schedule "Tea" at=" 9:00" weekdays cron= task=false agent=`)
		s.shows("Schedule 99 is added: due")
		s.write("sCheck the build")
		s.send(down, tab)
		s.submit("0 9 1 * *")
		s.called(`schedule "Check the build" at=""  cron=0 9 1 * * task=true agent=opencode`)
	})
}
