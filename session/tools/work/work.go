// Package work holds the tools by which a voice starts tasks and looks after them.
package work

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"time"
	"unicode"

	"qwenaudio/agent"
	"qwenaudio/internal/api"
	"qwenaudio/session/tools"
)

// A foreman hands out one client's tasks.
type foreman struct {
	tasks  *agent.Manager
	client agent.Client
}

// Tools act for one client.
func Tools(tasks *agent.Manager, client agent.Client) tools.Set {
	return append(tools.Set{foreman{tasks, client}.spawn()}, Oversight(tasks, client)...)
}

// Oversight is those of them that look after tasks and schedules, and need no agent.
func Oversight(tasks *agent.Manager, client agent.Client) tools.Set {
	f := foreman{tasks, client}
	return tools.Set{f.status(), f.cancel(), f.manage()}
}

// A loose is a string that a model may write as a number or a boolean.
type loose string

func (l *loose) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) != nil {
		text = string(bytes.TrimSpace(data))
	}
	*l = loose(strings.TrimSpace(text))
	return nil
}

func (l loose) yes() bool { return strings.EqualFold(string(l), "true") }

// find returns the task that a model named. With no name, it is the client's latest that suits.
func (f foreman) find(call tools.Call, name loose, suits func(api.Task) bool) (api.Task, error) {
	if name != "" && !strings.EqualFold(string(name), "last") && !name.yes() {
		return f.named(strings.TrimPrefix(strings.ToLower(string(name)), "task "))
	}
	if task, found := f.tasks.Latest(f.client.Directory, call.SessionID, suits); found {
		return task, nil
	}
	return api.Task{}, agent.ErrUnknown
}

// named takes a number or an id, or else words that only one schedule has.
func (f foreman) named(name string) (api.Task, error) {
	task, err := f.tasks.Get(name)
	if !errors.Is(err, agent.ErrUnknown) || !strings.ContainsFunc(name, unicode.IsLetter) {
		return task, err
	}
	switch found := f.tasks.SchedulesAbout(name); len(found) {
	case 0:
		return task, err
	case 1:
		return found[0], nil
	}
	return task, errors.New("several schedules have those words: list them, and ask which is meant")
}

func isScheduled(task api.Task) bool { return task.Status == api.StatusScheduled }

// anyTask leaves out what no agent has been given.
func anyTask(task api.Task) bool { return !isScheduled(task) && task.Kind != api.KindReminder }

// A receipt says where a task stands, and holds no word of an agent's.
type receipt struct {
	Status   string `json:"status"`
	Marker   string `json:"marker,omitempty"`
	WorkID   string `json:"work_id,omitempty"`
	Number   int    `json:"number,omitempty"`
	Agent    string `json:"agent,omitempty"`
	Project  string `json:"project,omitempty"`
	WaitsFor int    `json:"waits_for,omitempty"`
	Note     string `json:"note,omitempty"`
	timing
}

// A timing is when a schedule is next due, in the user's zone.
type timing struct {
	ExecuteAt  string `json:"execute_at,omitempty"`
	Recurrence string `json:"recurrence,omitempty"`
	Paused     bool   `json:"paused,omitempty"`
}

func (f foreman) timingOf(task api.Task) timing {
	if !isScheduled(task) || task.Schedule == nil {
		return timing{}
	}
	s := task.Schedule
	t := timing{Recurrence: cmp.Or(s.Cron, s.Recurrence), Paused: s.Paused}
	if !s.Paused {
		t.ExecuteAt = s.Due().In(f.client.Zone).Format(time.RFC3339)
	}
	return t
}

func (f foreman) receiptOf(status string, task api.Task) receipt {
	r := receipt{Status: status, WorkID: task.ID, Number: task.Number, Agent: task.Agent, Project: task.Project, WaitsFor: task.WaitsFor, timing: f.timingOf(task)}
	if task.WaitsFor > 0 && task.Worktree == "" && task.ParentID == "" {
		r.Note = "It waits for task " + strconv.Itoa(task.WaitsFor) + ", unless the user wants it run now in a worktree."
	}
	if task.Undone() && status == "ok" {
		r.Note = "Its changes are reverted, with any that the user made while it ran. Say that redo brings them back."
	}
	return r
}

// answer is the receipt, or the failure under a code.
func (f foreman) answer(status string, task api.Task, err error, code string) (any, error) {
	switch {
	case errors.Is(err, agent.ErrUnknown):
		return receipt{Status: "not_found"}, nil
	case err != nil:
		return nil, tools.Errorf(code, "%v", err)
	}
	return f.receiptOf(status, task), nil
}
