package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
)

func tasksApproveCommand(flags *pflag.FlagSet) action {
	always := flags.Bool("always", false, "and have the agent allow such requests from now on")
	all := flags.Bool("all", false, "and all else that this task asks")
	return taskCommand(flags, 0, 1, func(ctx context.Context, c taskCall) error {
		switch {
		case *always && *all:
			return wrongCallf("give either --always or --all")
		case *always:
			return c.decide(ctx, api.Always)
		case *all:
			return c.decide(ctx, api.WholeTask)
		}
		return c.decide(ctx, api.Once)
	})
}

func tasksRejectCommand(flags *pflag.FlagSet) action {
	return taskCommand(flags, 0, 1, func(ctx context.Context, c taskCall) error { return c.decide(ctx, api.Reject) })
}

func (c taskCall) decide(ctx context.Context, decision api.Decision) error {
	id, err := c.requestID(ctx)
	if err != nil {
		return err
	}
	outcome, err := c.Decide(ctx, id, decision)
	switch {
	case err != nil:
		return err
	case outcome.Decision != decision:
		return fmt.Errorf("the request was already %s", outcome.Status)
	case c.asJSON:
		return printJSON(outcome)
	}
	_, err = fmt.Printf("%s:\n%s\n", lang.Text(outcome.Status), indented(outcome.Summary))
	return err
}

// requestID is the request that was named, or the named task's oldest, or the only one of any task.
func (c taskCall) requestID(ctx context.Context) (string, error) {
	if len(c.operands) > 0 && strings.HasPrefix(c.operands[0], "auth_") {
		return c.operands[0], nil
	}
	if len(c.operands) > 0 {
		detail, err := c.TaskDetail(ctx, c.operands[0])
		if err != nil {
			return "", err
		}
		if detail.Task.Authorization == nil {
			return "", fmt.Errorf("task %d is not asking for anything", detail.Task.Number)
		}
		return detail.Task.Authorization.ID, nil
	}
	pending, err := c.Permissions(ctx)
	switch pending = slices.DeleteFunc(pending, func(request api.Authorization) bool { return request.WorkID == "" }); {
	case err != nil:
		return "", err
	case len(pending) == 0:
		return "", errors.New("no task is asking for anything")
	case len(pending) > 1:
		return "", fmt.Errorf("%d requests are waiting: name the task, which `qwenaudio tasks` lists", len(pending))
	}
	return pending[0].ID, nil
}
