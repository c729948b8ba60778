package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
)

func tasksWaitCommand(flags *pflag.FlagSet) action {
	limit := flags.Duration("timeout", 0, "give up after `TIME`, such as 90s; the tasks go on")
	return taskCommand(flags, 0, anyNumber, func(ctx context.Context, c taskCall) error {
		if *limit > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, *limit)
			defer cancel()
		}
		names := c.operands
		if len(names) == 0 {
			var active api.TaskList
			if err := c.Call(ctx, http.MethodGet, api.TasksPath+"?active=true", nil, &active); err != nil {
				return err
			}
			for _, task := range slices.Backward(active.Tasks) {
				names = append(names, task.ID)
			}
		}
		err := c.await(ctx, names)
		if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return fmt.Errorf("not done after %v; the work goes on", *limit)
		}
		return err
	})
}

// await prints each task's result in turn, and fails unless all were completed.
func (c taskCall) await(ctx context.Context, names []string) (failure error) {
	for _, name := range names {
		task, err := c.WaitForTask(ctx, name, explainWait)
		if err != nil {
			return err
		}
		if c.asJSON {
			err = printJSON(task)
		} else if task.Result != "" {
			_, err = fmt.Println(plain.Text(task.Result))
		}
		if err != nil {
			return err
		}
		c.markRead(ctx, task)
		if task.Note != "" {
			complain(fmt.Sprintf("task %d: %s", task.Number, task.Note))
		}
		if task.Status == api.StatusFailed {
			failure = errors.Join(failure, fmt.Errorf("task %d failed: %s", task.Number, task.Error))
		} else if task.Status != api.StatusCompleted {
			failure = errors.Join(failure, fmt.Errorf("task %d is %s", task.Number, task.Status))
		}
	}
	return failure
}

// markRead may be refused, as it is to a process that an agent started. The result is then merely announced too.
func (c taskCall) markRead(ctx context.Context, task api.Task) {
	if task.Unread() {
		_, _ = c.ActOnTask(ctx, task.ID, api.ReadTask)
	}
}

// explainWait says why a task may never end by itself.
func explainWait(event api.Event) {
	request := event.Task.Authorization
	if event.Type == api.PermissionRequested {
		request = event.Permission
	}
	switch n := event.Task.Number; {
	case request != nil && (event.Type == api.PermissionRequested || event.Type == api.TaskSnapshot):
		lang.Fprintf(os.Stderr, "task %d asks:\n%s\nanswer with `qwenaudio tasks approve %d` or `qwenaudio tasks reject %d`\n", n, indented(request.Summary), n, n)
	case event.Task.Stalled:
		lang.Fprintf(os.Stderr, "task %d has stalled; `qwenaudio tasks cancel %d` stops it\n", n, n)
	}
}
