// Package work holds the tools by which a voice starts tasks and looks after them.
package work

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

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
	f := foreman{tasks, client}
	return tools.Set{f.spawn(), f.status(), f.cancel(), f.manage()}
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
		return f.tasks.Get(strings.TrimPrefix(strings.ToLower(string(name)), "task "))
	}
	if task, found := f.tasks.Latest(f.client.Directory, call.SessionID, suits); found {
		return task, nil
	}
	return api.Task{}, agent.ErrUnknown
}

func anyTask(api.Task) bool { return true }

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
}

func receiptOf(status string, task api.Task) receipt {
	r := receipt{Status: status, WorkID: task.ID, Number: task.Number, Agent: task.Agent, Project: task.Project, WaitsFor: task.WaitsFor}
	if task.WaitsFor > 0 && task.Worktree == "" && task.ParentID == "" {
		r.Note = "It waits for task " + strconv.Itoa(task.WaitsFor) + ", unless the user wants it run now in a worktree."
	}
	return r
}

// answer is the receipt, or the failure under a code.
func answer(status string, task api.Task, err error, code string) (any, error) {
	switch {
	case errors.Is(err, agent.ErrUnknown):
		return receipt{Status: "not_found"}, nil
	case err != nil:
		return nil, tools.Errorf(code, "%v", err)
	}
	return receiptOf(status, task), nil
}
