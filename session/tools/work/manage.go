package work

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"qwenaudio/agent"
	"qwenaudio/internal/api"
	"qwenaudio/session/tools"
)

// workID is the parameter that names a task.
const workID = `"work_id":{"type":"string","description":"Its number; omit for the latest"}`

const stillTalkedOf = time.Hour

type instruction struct {
	WorkID loose          `json:"work_id"`
	Action api.TaskAction `json:"action"`
}

func (f foreman) cancel() tools.Tool {
	return tools.Tool{
		Name:        "cancel_agent_task",
		InOrder:     true,
		Description: "Stop a task, or cancel a reminder: its work_id may be a word of it.",
		Parameters:  json.RawMessage(`{"type":"object","properties":{` + workID + `}}`),
		// A task that was stopped can be retried, but a schedule is lost, and nobody notices until its time has passed.
		Confirm: func(call tools.Call) *api.Authorization {
			if task, err := f.toCancel(call); call.Unprompted && err == nil && isScheduled(task) {
				return question("cancel", task)
			}
			return nil
		},
		Run: func(ctx context.Context, call tools.Call) (any, error) {
			task, err := f.toCancel(call)
			if err == nil {
				task, err = f.tasks.Cancel(ctx, task.ID)
			}
			if errors.Is(err, agent.ErrState) {
				return f.receiptOf("not_active", task), nil
			}
			return f.answer(string(task.Status), task, err, "work_cancellation_failed")
		},
	}
}

// toCancel takes "that" for a schedule only while it is still being talked of.
func (f foreman) toCancel(call tools.Call) (api.Task, error) {
	return f.find(call, tools.Arguments[instruction](call).WorkID, func(task api.Task) bool {
		return task.Status.Active() || isScheduled(task) && time.Since(time.UnixMilli(task.CreatedAt)) < stillTalkedOf
	})
}

func question(action api.TaskAction, task api.Task) *api.Authorization {
	subject := fmt.Sprintf("%s %d", action, task.Number)
	return &api.Authorization{Category: "tool", Subject: subject, Summary: subject + ": " + task.Objective}
}

// suitability says which task an action means when none is named; nil for an unknown action.
func suitability(action api.TaskAction) func(api.Task) bool {
	switch action {
	case api.UndoTask: // never an older task, whose work the user did not mean
		return anyTask
	case api.RedoTask:
		return api.Task.Undone
	case api.RetryTask:
		return func(task api.Task) bool { return task.Status.Ended() && anyTask(task) }
	case api.PauseSchedule, api.ResumeSchedule:
		return func(task api.Task) bool {
			return isScheduled(task) && task.Schedule != nil && task.Schedule.Paused == (action == api.ResumeSchedule)
		}
	case api.RunSchedule:
		return isScheduled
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
		Description: "undo: stop a task and revert its file changes; redo restores them. retry: run it again. " +
			"worktree: run a waiting task now, in a separate copy; apply or discard that copy afterwards. pause, resume, run: a schedule.",
		Parameters: json.RawMessage(`{"type":"object","properties":{` +
			`"action":{"type":"string","enum":["undo","redo","retry","worktree","apply","discard","pause","resume","run"]},` + workID + `},"required":["action"]}`),
		Show: func(call tools.Call) (string, string) {
			asked := tools.Arguments[instruction](call)
			return string(asked.Action) + " " + string(asked.WorkID), ""
		},
		Confirm: func(call tools.Call) *api.Authorization {
			if !call.Unprompted {
				return nil
			}
			action, task, _ := f.target(call)
			return question(action, task)
		},
		Run: func(ctx context.Context, call tools.Call) (any, error) {
			action, task, err := f.target(call)
			if err == nil && action == api.UndoTask && task.Status.Active() {
				if task, err = f.tasks.Cancel(ctx, task.ID); err == nil && (task.StartedAt == 0 || task.Changes != nil && task.Changes.Files == 0) {
					return f.receiptOf(string(task.Status), task), nil
				}
			}
			if err == nil {
				task, err = f.tasks.Act(task.ID, action, f.client)
			}
			return f.answer("ok", task, err, "work_action_failed")
		},
	}
}

func (f foreman) target(call tools.Call) (api.TaskAction, api.Task, error) {
	asked := tools.Arguments[instruction](call)
	suits := suitability(asked.Action)
	if suits == nil {
		return "", api.Task{}, errors.New("the action must be undo, redo, retry, worktree, apply, discard, pause, resume or run")
	}
	task, err := f.find(call, asked.WorkID, suits)
	return asked.Action, task, err
}
