package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"qwenaudio/internal/api"
	"qwenaudio/internal/client"
	"qwenaudio/internal/lang"
)

func taskCommands() []command {
	return []command{
		{"tasks list", "", "List the background tasks", tasksListCommand},
		{"tasks show", "TASK", "Show a task's plan, tool calls and result", tasksShowCommand},
		{"tasks add", "TEXT", "Give the coding agent a task, and print its number", tasksAddCommand},
		{"tasks follow", "TASK TEXT", "Continue a task in its session", tasksFollowCommand},
		{"tasks wait", "[TASK...]", "Wait for tasks, or all active ones, and print their results", tasksWaitCommand},
		{"tasks cancel", "TASK", "Stop a task", tasksCancelCommand},
		{"tasks retry", "TASK", "Run a task again, as a new one", tasksRetryCommand},
		{"tasks approve", "[TASK]", "Allow what a task asks to do", tasksApproveCommand},
		{"tasks reject", "[TASK]", "Refuse it", tasksRejectCommand},
		{"tasks diff", "TASK", "Print what a task changed in its project", tasksDiffCommand},
		{"tasks undo", "TASK", "Revert those changes", tasksUndoCommand},
		{"tasks redo", "TASK", "Take back an undo or a discard", taskActionCommand(api.RedoTask, "The changes of task %d are back.")},
		{"tasks worktree", "TASK", "Run a waiting task now, in its own git worktree", taskActionCommand(api.IsolateTask, "Task %d has a worktree of its own.")},
		{"tasks apply", "TASK", "Bring a worktree's changes into the project", taskActionCommand(api.ApplyTask, "The worktree of task %d is applied.")},
		{"tasks discard", "TASK", "Delete a worktree with its changes", taskActionCommand(api.DiscardTask, "The worktree of task %d is discarded.")},
	}
}

// A taskCall is one run of a tasks command.
type taskCall struct {
	*client.Gateway
	operands []string
	asJSON   bool
}

// anyNumber of operands will do.
const anyNumber = 1 << 30

// taskCommand adds the flags that all of them have, and checks the number of operands.
func taskCommand(flags *pflag.FlagSet, least, most int, run func(context.Context, taskCall) error) action {
	f := newGatewayFlags(flags)
	return func(ctx context.Context, operands []string) error {
		switch {
		case len(operands) < least || least > 0 && slices.Contains([]string{"", ".", ".."}, operands[0]):
			return wrongCallf("name a task by its number: `qwenaudio tasks` lists them")
		case len(operands) > most:
			return wrongCallf("`qwenaudio %s` takes one task", flags.Name())
		}
		_, gateway, err := f.open()
		if err != nil {
			return err
		}
		return run(ctx, taskCall{gateway, operands, f.json})
	}
}

// report prints the task, or a sentence that has its number.
func (c taskCall) report(task api.Task, err error, sentence string) error {
	switch {
	case err != nil:
		return err
	case c.asJSON:
		return printJSON(task)
	}
	_, err = fmt.Println(lang.Sprintf(sentence, task.Number))
	return err
}

func taskActionCommand(what api.TaskAction, sentence string) func(*pflag.FlagSet) action {
	return func(flags *pflag.FlagSet) action {
		return taskCommand(flags, 1, 1, func(ctx context.Context, c taskCall) error {
			task, err := c.ActOnTask(ctx, c.operands[0], what)
			return c.report(task, err, sentence)
		})
	}
}

func tasksUndoCommand(flags *pflag.FlagSet) action {
	return taskCommand(flags, 1, 1, func(ctx context.Context, c taskCall) error {
		task, err := c.ActOnTask(ctx, c.operands[0], api.UndoTask)
		if err == nil && task.Undone() {
			complain(fmt.Sprintf("reverted %s, with any edits of your own from while it ran: `qwenaudio tasks redo %d` brings it all back", describeChanges(*task.Changes), task.Number))
		}
		return c.report(task, err, "Task %d is undone.")
	})
}

func tasksCancelCommand(flags *pflag.FlagSet) action {
	return taskCommand(flags, 1, 1, func(ctx context.Context, c taskCall) error {
		task, err := c.CancelTask(ctx, c.operands[0])
		if err == nil && task.Changes != nil && task.Changes.Files > 0 {
			complain(fmt.Sprintf("it had changed %s: `qwenaudio tasks undo %d` takes that back", describeChanges(*task.Changes), task.Number))
		}
		return c.report(task, err, "Task %d is cancelled.")
	})
}
