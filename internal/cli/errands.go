package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"qwenaudio/internal/api"
	"qwenaudio/internal/client"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/theme"
)

// errands follow the tasks that one turn of `ask` starts, and the requests that it or they make.
type errands struct {
	ctx     context.Context
	gateway *client.Gateway
	turnID  string
	wait    bool
	asJSON  bool

	open    map[string]bool // by id, for every task that was seen
	failure error
}

// concern reports whether the event is about the turn's work.
func (e *errands) concern(event api.Event) bool {
	return event.Task != nil && event.Task.TurnID == e.turnID || event.Permission != nil && event.Permission.TurnID == e.turnID
}

func (e *errands) settled() bool {
	for _, open := range e.open {
		if open && e.wait {
			return false
		}
	}
	return true
}

func (e *errands) follow(event api.Event) {
	if event.Type == api.PermissionRequested {
		e.present(*event.Permission)
	}
	if event.Task == nil {
		return
	}
	task := *event.Task
	if event.Type == api.TaskScheduled && !e.asJSON {
		fmt.Fprintln(os.Stderr, describePlan(task))
	}
	if task.Schedule != nil { // it is for later, and is announced then
		return
	}
	open, seen := e.open[task.ID]
	if !seen && !e.asJSON {
		fmt.Fprintln(os.Stderr, plain.Line(lang.Sprintf("task %d started, on %s in %s", task.Number, task.Agent, theme.Path(task.Project))))
	}
	if open || !seen {
		if e.open[task.ID] = task.Status.Active(); !task.Status.Active() && e.wait {
			e.report(task)
		}
	}
}

func (e *errands) report(task api.Task) {
	if task.Status != api.StatusCompleted {
		e.failure = errors.Join(e.failure, fmt.Errorf("task %d %s", task.Number, strings.TrimSuffix(string(task.Status)+": "+task.Error, ": ")))
	}
	if !e.asJSON && task.Result != "" {
		lang.Printf("\nTask %d\n\n%s\n", task.Number, strings.TrimSpace(plain.Text(task.Result)))
	}
	_, _ = e.gateway.ActOnTask(e.ctx, task.ID, api.ReadTask) // at worst it is announced too
}

// present asks whoever can answer. With nobody to, a call of the voice's is refused; a task's request outlasts us.
func (e *errands) present(request api.Authorization) {
	if e.asJSON || request.WorkID != "" && !e.wait {
		return
	}
	lang.Fprintf(os.Stderr, "%s asks for approval:\n%s\n", plain.Line(cmp.Or(request.Asker, lang.Text("the agent"))), strings.TrimSpace(plain.Text(request.Summary)))
	switch {
	case isTerminal(os.Stdin):
		go func() { e.decide(request, confirm(e.ctx, "Allow it?")) }()
	case e.wait:
		lang.Fprintf(os.Stderr, "Answer with `qwenaudio tasks approve %s`, or reject.\n", request.ID)
	default:
		lang.Fprintf(os.Stderr, "Refused, since there is no terminal to ask on. With --wait, it waits for an answer from elsewhere.\n")
		e.decide(request, false)
	}
}

func (e *errands) decide(request api.Authorization, allowed bool) {
	decision := api.Reject
	if allowed {
		decision = api.Once
	}
	if _, err := e.gateway.Decide(e.ctx, request.ID, decision); err != nil && e.ctx.Err() == nil {
		complain(err.Error())
	}
}
