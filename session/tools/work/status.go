package work

import (
	"context"
	"encoding/json"
	"slices"

	"qwenaudio/agent"
	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/session/tools"
)

const (
	maxListed       = 20
	objectiveLength = 200
	// A result is cut to the first, or to the second if the user has a question about it.
	resultLength, answerLength = 500, 4000
)

type inquiry struct {
	WorkID   loose  `json:"work_id"`
	Question string `json:"question"`
	ListAll  loose  `json:"list_all"`
}

type report struct {
	receipt
	WorkStatus           api.TaskStatus `json:"work_status"`
	Objective            string         `json:"objective"`
	ElapsedMs            int64          `json:"elapsed_ms"`
	AuthorizationPending bool           `json:"authorization_pending"`
	Stalled              bool           `json:"stalled,omitempty"`
	LastActivity         string         `json:"last_activity,omitempty"`
	Result               string         `json:"result,omitempty"`
	Error                string         `json:"error,omitempty"`
	Changes              *api.Changes   `json:"changes,omitempty"`
	InWorktree           bool           `json:"in_worktree,omitempty"`
	Notice               string         `json:"notice"`
}

type listing struct {
	Status string  `json:"status"`
	Count  int     `json:"count"`
	Tasks  []entry `json:"tasks"`
}

type entry struct {
	WorkID    string         `json:"work_id"`
	Number    int            `json:"number"`
	Status    api.TaskStatus `json:"status"`
	Kind      string         `json:"kind"`
	Objective string         `json:"objective"`
	Project   string         `json:"project,omitempty"`
	timing
}

func (f foreman) status() tools.Tool {
	return tools.Tool{
		Name:        "get_agent_task_status",
		Description: "A task's progress or result, or the list of tasks and reminders.",
		Parameters: json.RawMessage(`{"type":"object","properties":{` + workID +
			`,"question":{"type":"string","description":"What the user asks about it"},"list_all":{"type":"boolean"}}}`),
		Outside: true, Repeatable: true,
		Run: func(_ context.Context, call tools.Call) (any, error) {
			asked := tools.Arguments[inquiry](call)
			if asked.ListAll.yes() {
				return f.list()
			}
			task, err := f.find(call, asked.WorkID, anyTask)
			if err != nil {
				return f.answer("", task, err, "work_query_failed")
			}
			return f.reportOn(task, asked.Question != ""), nil
		},
	}
}

func (f foreman) reportOn(task api.Task, inFull bool) report {
	length := resultLength
	if inFull {
		length = answerLength
	}
	return report{
		receipt: f.receiptOf("ok", task), WorkStatus: task.Status, Objective: plain.Clip(task.Objective, objectiveLength), ElapsedMs: task.ElapsedMs,
		AuthorizationPending: task.Authorization != nil, Stalled: task.Stalled, LastActivity: task.Doing, Changes: task.Changes,
		Result: plain.Clip(task.Result, length), Error: plain.Clip(task.Error, resultLength), InWorktree: task.Worktree != "", Notice: tools.Untrusted,
	}
}

// list puts what has yet to end first, the schedules by their time, so that the limit cuts the least pressing.
func (f foreman) list() (any, error) {
	all, err := f.tasks.List(agent.Filter{})
	if err != nil {
		return nil, tools.Errorf("work_query_failed", "%v", err)
	}
	open := slices.DeleteFunc(slices.Clone(all.Tasks), func(task api.Task) bool { return task.Status.Ended() })
	slices.SortStableFunc(open, api.Sooner)
	tasks := append(open, slices.DeleteFunc(all.Tasks, func(task api.Task) bool { return !task.Status.Ended() })...)
	list := listing{Status: "empty", Count: min(len(tasks), maxListed), Tasks: []entry{}}
	for _, task := range tasks[:list.Count] {
		item := entry{WorkID: task.ID, Number: task.Number, Status: task.Status, Kind: task.Kind, Objective: plain.Clip(task.Objective, objectiveLength), Project: task.Project}
		item.timing = f.timingOf(task)
		list.Status, list.Tasks = "ok", append(list.Tasks, item)
	}
	return list, nil
}
