package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/pflag"

	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
)

const objectiveWidth = 60

func tasksListCommand(flags *pflag.FlagSet) action {
	active := flags.Bool("active", false, "only those that are queued or at work")
	all := flags.Bool("all", false, "archived ones too")
	return taskCommand(flags, 0, 0, func(ctx context.Context, c taskCall) error {
		var list api.TaskList
		if err := c.Call(ctx, http.MethodGet, fmt.Sprintf("%s?active=%t&archived=%t", api.TasksPath, *active, *all), nil, &list); err != nil {
			return err
		}
		complain(list.Warning)
		if c.asJSON {
			return printJSON(list.Tasks)
		}
		if len(list.Tasks) == 0 {
			lang.Printf("There are no tasks.\n")
			return nil
		}
		rows := [][]string{headings("TASK", "STATE", "ASKED", "AGENT", "PROJECT", "OBJECTIVE")}
		for _, task := range list.Tasks {
			rows = append(rows, []string{
				strconv.Itoa(task.Number), describeState(task), lang.Text(humanize.Time(time.UnixMilli(task.CreatedAt))), cmp.Or(task.Agent, "-"),
				filepath.Base(cmp.Or(task.Project, "-")), plain.Clip(plain.Line(task.Objective), objectiveWidth),
			})
		}
		return printTable(os.Stdout, rows)
	})
}

func describeState(task api.Task) string {
	state := string(task.State())
	if task.State() == api.StateAsking {
		state = "needs you"
	} else if task.WaitsFor > 0 {
		state = fmt.Sprintf("waits for %d", task.WaitsFor)
	}
	switch state = lang.Text(state); {
	case task.Undone():
		state += lang.Text(", undone")
	case task.Worktree != "":
		state += lang.Text(", in a worktree")
	case task.Unread():
		state += lang.Text(", unread")
	}
	return state
}

func describeChanges(changes api.Changes) string {
	return fmt.Sprintf("%s (+%d -%d)", lang.Text(english.Plural(changes.Files, "file", "")), changes.Added, changes.Removed)
}

// indented sets outside text off from our own.
func indented(text string) string {
	return "  " + strings.ReplaceAll(strings.TrimRight(plain.Text(text), "\n"), "\n", "\n  ")
}

func tasksShowCommand(flags *pflag.FlagSet) action {
	return taskCommand(flags, 1, 1, func(ctx context.Context, c taskCall) error {
		detail, err := c.TaskDetail(ctx, c.operands[0])
		if err != nil {
			return err
		}
		if c.asJSON {
			// The task's own fields are at the top, as in every other command's output.
			err = printJSON(struct {
				api.Task
				api.TaskDetail
			}{detail.Task, detail})
		} else {
			err = printDetail(detail)
		}
		if err == nil {
			c.markRead(ctx, detail.Task)
		}
		return err
	})
}

func printDetail(detail api.TaskDetail) error {
	task := detail.Task
	var rows [][]string
	row := func(name, value string) {
		if value != "" {
			rows = append(rows, []string{lang.Text(name), value})
		}
	}
	row("Task", fmt.Sprintf("%d (%s)", task.Number, task.ID))
	row("Objective", task.Objective)
	if task.Words != task.Objective {
		row("You said", task.Words)
	}
	row("State", describeState(task))
	if task.Schedule != nil {
		row("Due", describeDue(*task.Schedule)+", "+describeRepeat(*task.Schedule))
	}
	if task.StartedAt > 0 {
		row("Time", (time.Duration(task.ElapsedMs) * time.Millisecond).Round(100*time.Millisecond).String())
	}
	row("Agent", task.Agent)
	row("Permissions", task.Mode)
	row("Project", task.Project)
	row("Worktree", task.Worktree)
	if task.Changes != nil {
		row("Changed", describeChanges(*task.Changes))
	}
	row("Resume", detail.Resume)
	row("Note", lang.Text(task.Note))
	row("Error", lang.Text(task.Error))
	if err := printTable(os.Stdout, rows); err != nil {
		return err
	}
	_, err := fmt.Print(describeWork(detail))
	return err
}

func describeWork(detail api.TaskDetail) string {
	var text strings.Builder
	section := func(title string, lines ...string) {
		if body := strings.Join(lines, "\n"); body != "" {
			fmt.Fprintf(&text, "\n%s\n%s\n", lang.Text(title), indented(body))
		}
	}
	var plan, steps []string
	for _, step := range detail.Plan {
		plan = append(plan, fmt.Sprintf("[%s] %s", lang.Text(step.Status), plain.Line(step.Text)))
	}
	for _, step := range detail.Steps {
		if said := strings.TrimSpace(step.Output); step.Kind != "text" {
			steps = append(steps, fmt.Sprintf("[%s] %s", cmp.Or(lang.Text(step.Status), step.Kind), plain.Line(step.Title)))
		} else if !strings.Contains(detail.Task.Result, said) {
			steps = append(steps, said)
		}
	}
	section("Plan", plan...)
	section("Work", steps...)
	if request := detail.Task.Authorization; request != nil {
		section("It asks ("+plain.Line(request.ID)+")", request.Summary)
	}
	section("Result", detail.Task.Result)
	return text.String()
}

func tasksDiffCommand(flags *pflag.FlagSet) action {
	return taskCommand(flags, 1, 1, func(ctx context.Context, c taskCall) error {
		detail, err := c.TaskDetail(ctx, c.operands[0])
		switch task := detail.Task; {
		case err != nil:
			return err
		case task.Status.Active():
			return fmt.Errorf("task %d is still %s: its diff is made when it ends", task.Number, task.Status)
		case task.Changes == nil:
			return fmt.Errorf("task %d has no diff: %s", task.Number, cmp.Or(task.Note, "no snapshot of a git project was taken for it"))
		case c.asJSON:
			return printJSON(struct {
				*api.Changes
				Diff string `json:"diff"`
			}{task.Changes, detail.Diff})
		case isTerminal(os.Stdout): // a pipe gets it as it is, for `git apply`
			detail.Diff = plain.Text(detail.Diff)
		}
		_, err = fmt.Print(detail.Diff)
		return err
	})
}
