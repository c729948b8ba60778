package work

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"qwenaudio/agent"
	"qwenaudio/internal/api"
	"qwenaudio/session/tools"
)

// workID is the parameter that names a task.
const workID = `"work_id":{"type":"string","description":"Its number; omit for the latest"}`

type instruction struct {
	WorkID loose          `json:"work_id"`
	Action api.TaskAction `json:"action"`
}

func (f foreman) cancel() tools.Tool {
	return tools.Tool{
		Name:        "cancel_agent_task",
		InOrder:     true,
		Description: "Stop a task.",
		Parameters:  json.RawMessage(`{"type":"object","properties":{` + workID + `}}`),
		Run: func(ctx context.Context, call tools.Call) (any, error) {
			task, err := f.find(call, tools.Arguments[instruction](call).WorkID, func(task api.Task) bool { return task.Status.Active() })
			if err == nil {
				task, err = f.tasks.Cancel(ctx, task.ID)
			}
			if errors.Is(err, agent.ErrState) {
				return receiptOf("not_active", task), nil
			}
			return answer(string(task.Status), task, err, "work_cancellation_failed")
		},
	}
}

// suitability says which task an action means when none is named; nil for an unknown action.
func suitability(action api.TaskAction) func(api.Task) bool {
	switch action {
	case api.UndoTask: // never an older task, whose work the user did not mean
		return anyTask
	case api.RetryTask:
		return func(task api.Task) bool { return task.Status.Ended() }
	case api.IsolateTask:
		return func(task api.Task) bool { return task.Status == api.StatusQueued && task.Worktree == "" }
	case api.ApplyTask, api.DiscardTask:
		return func(task api.Task) bool { return task.Worktree != "" }
	}
	return nil
}

func (f foreman) manage() tools.Tool {
	return tools.Tool{
		Name:    "manage_agent_task",
		InOrder: true,
		Description: "undo: stop a task and revert its file changes. retry: run it again. " +
			"worktree: run a waiting task now, in a separate copy; apply or discard that copy afterwards.",
		Parameters: json.RawMessage(`{"type":"object","properties":{` +
			`"action":{"type":"string","enum":["undo","retry","worktree","apply","discard"]},` + workID + `},"required":["action"]}`),
		Show: func(call tools.Call) (string, string) {
			asked := tools.Arguments[instruction](call)
			return string(asked.Action) + " " + string(asked.WorkID), ""
		},
		Confirm: func(call tools.Call) *api.Authorization {
			if !call.Unprompted {
				return nil
			}
			action, task, _ := f.target(call)
			subject := fmt.Sprintf("%s %d", action, task.Number)
			return &api.Authorization{Category: "tool", Subject: subject, Summary: subject + ": " + task.Objective}
		},
		Run: func(ctx context.Context, call tools.Call) (any, error) {
			action, task, err := f.target(call)
			if err == nil && action == api.UndoTask && task.Status.Active() {
				if task, err = f.tasks.Cancel(ctx, task.ID); err == nil && (task.StartedAt == 0 || task.Changes != nil && task.Changes.Files == 0) {
					return receiptOf(string(task.Status), task), nil
				}
			}
			if err == nil {
				task, err = f.tasks.Act(task.ID, action, f.client)
			}
			return answer("ok", task, err, "work_action_failed")
		},
	}
}

func (f foreman) target(call tools.Call) (api.TaskAction, api.Task, error) {
	asked := tools.Arguments[instruction](call)
	suits := suitability(asked.Action)
	if suits == nil {
		return "", api.Task{}, errors.New("the action must be undo, retry, worktree, apply or discard")
	}
	task, err := f.find(call, asked.WorkID, suits)
	return asked.Action, task, err
}
