package tasks

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"qwenaudio/internal/api"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/widget"
)

// What the pause and retry keys do to a schedule, besides pausing it. They have no keys of their own.
const (
	resumeSchedule keys.Action = "schedule_resume"
	runSchedule    keys.Action = "schedule_run"
)

// cronFields is how many words a cron line has, and no other way of giving a time.
const cronFields = 5

func waits(task *api.Task) bool { return task.Status == api.StatusScheduled && task.Schedule != nil }

// meaning is what a key does to this task.
func meaning(action keys.Action, task *api.Task) keys.Action {
	switch {
	case action == keys.RetryTask && waits(task):
		return runSchedule
	case action == keys.PauseSchedule && task.State() == api.StatePaused:
		return resumeSchedule
	case action == keys.UndoTask && task.Undone():
		return redoTask
	}
	return action
}

// newScheduleForm offers a reminder before the agents.
func (m *Model) newScheduleForm() *form {
	f := m.newForm(nil)
	f.objective = widget.NewInput(m.theme, m.words.Objective, m.words.SchedulePlaceholder)
	f.when = widget.NewInput(m.theme, m.words.When, m.words.WhenPlaceholder)
	f.agents = newAgentList()
	f.offer(m.agents.agents)
	return f
}

// parseWhen tells a cron line from a time, which may follow a recurrence in English or in the user's language. The gateway reads the rest.
func (m *Model) parseWhen(text string) api.When {
	words := strings.Fields(text)
	if len(words) >= cronFields || strings.HasPrefix(text, "@") {
		return api.When{Cron: text}
	}
	for _, recurrence := range slices.Sorted(maps.Keys(m.shared.Repeats)) {
		for _, name := range []string{recurrence, m.shared.Repeats[recurrence]} {
			if at, ok := strings.CutPrefix(strings.ToLower(text), name); ok {
				return api.When{At: at, Recurrence: recurrence}
			}
		}
	}
	return api.When{At: text}
}

func (m *Model) planned(task api.Task) string {
	return fmt.Sprintf(m.words.Planned, task.Number, m.shared.Plan(*task.Schedule))
}
