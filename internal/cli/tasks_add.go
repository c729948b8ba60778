package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
)

const waitHelp = "wait for it, and print its result"

func tasksAddCommand(flags *pflag.FlagSet) action { return newTaskCommand(flags, 0) }

func tasksFollowCommand(flags *pflag.FlagSet) action { return newTaskCommand(flags, 1) }

// newTaskCommand takes the text after so many names of tasks.
func newTaskCommand(flags *pflag.FlagSet, names int) action {
	var asked api.NewTask
	flags.StringVar(&asked.Agent, "agent", "", "give it to the backend or profile `NAME`")
	flags.StringVar(&asked.Project, "project", "", "work in `DIR`, or in a project of that name")
	flags.BoolVar(&asked.Worktree, "worktree", false, "work in a git worktree of its own")
	flags.BoolVar(&asked.ReadOnly, "read-only", false, "it changes no file, so it waits for no other task")
	wait := flags.Bool("wait", false, waitHelp)
	return taskCommand(flags, names, anyNumber, func(ctx context.Context, c taskCall) (err error) {
		if names > 0 {
			asked.Follows = c.operands[0]
		}
		if asked.Objective, err = readObjective(ctx, c.operands[names:]); err != nil {
			return err
		}
		task, err := c.AddTask(ctx, asked)
		if err != nil {
			return err
		}
		return c.started(ctx, task, *wait)
	})
}

// readObjective reads standard input only for "-" or no words, so that a loop over a file's lines keeps its lines.
func readObjective(ctx context.Context, words []string) (string, error) {
	text := strings.Join(words, " ")
	if slices.Contains(words, "-") || len(words) == 0 && !isTerminal(os.Stdin) {
		piped, err := readQuestion(ctx, []string{"-"}, "")
		if _, empty := errors.AsType[wrongCall](err); err != nil && !empty {
			return "", err
		}
		text = strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "-" }), " ") + "\n\n" + piped.text
	}
	if strings.TrimSpace(text) == "" {
		return "", wrongCallf("say what the task is to do: give TEXT, or - for standard input")
	}
	return text, nil
}

func tasksRetryCommand(flags *pflag.FlagSet) action {
	wait := flags.Bool("wait", false, waitHelp)
	return taskCommand(flags, 1, 1, func(ctx context.Context, c taskCall) error {
		task, err := c.ActOnTask(ctx, c.operands[0], api.RetryTask)
		if err != nil {
			return err
		}
		return c.started(ctx, task, *wait)
	})
}

func (c taskCall) started(ctx context.Context, task api.Task, wait bool) error {
	if !c.asJSON {
		fmt.Fprintln(os.Stderr, plain.Line(lang.Sprintf("task %d: %s (%s) in %s", task.Number, task.Agent, task.Mode, task.Project)))
	}
	if task.WaitsFor > 0 && task.Worktree == "" && !c.asJSON {
		lang.Fprintf(os.Stderr, "it waits for task %d; `qwenaudio tasks worktree %d` runs it now in a copy of the project\n", task.WaitsFor, task.Number)
	}
	if wait {
		return c.await(ctx, []string{task.ID})
	}
	return c.report(task, nil, "%d")
}
