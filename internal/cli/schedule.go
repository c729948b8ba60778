package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/theme"
)

func scheduleCommands() []command {
	return []command{
		{"schedule list", "", "List reminders and scheduled tasks, with their next times", scheduleListCommand},
		{"schedule add", "TEXT", "Set a reminder or schedule a task, and print its number", scheduleAddCommand},
		{"schedule pause", "TASK", "Hold a schedule back", taskActionCommand(api.PauseSchedule, "Schedule %d is paused.")},
		{"schedule resume", "TASK", "Let it go on", scheduleResumeCommand},
		{"schedule run", "TASK|heartbeat", "Fire a schedule now, and print the number of what it began", scheduleRunCommand},
		{"schedule cancel", "TASK", "Delete a schedule", scheduleCancelCommand},
	}
}

func describeDue(s api.Schedule) string {
	if s.At == 0 {
		return lang.Text("paused")
	}
	return describeTime(s.Due())
}

func describeTime(at time.Time) string {
	return lang.Text(at.Format("Mon")) + at.Format(" 2006-01-02 15:04:05 MST")
}

// describeRepeat names the schedule's zone if its clocks are not ours.
func describeRepeat(s api.Schedule) string {
	repeat := cmp.Or(s.Cron, lang.Text(s.Recurrence))
	if s.Repeats() && s.TimeZone != "" && s.TimeZone != timeZone() {
		return repeat + " (" + s.TimeZone + ")"
	}
	return repeat
}

func describePlan(task api.Task) string {
	due, repeat := describeDue(*task.Schedule), describeRepeat(*task.Schedule)
	if task.Kind == api.KindReminder {
		return plain.Line(lang.Sprintf("reminder %d is due %s, %s", task.Number, due, repeat))
	}
	return plain.Line(lang.Sprintf("task %d is due %s, %s: %s (%s) in %s", task.Number, due, repeat, task.Agent, task.Mode, task.Project))
}

func scheduleListCommand(flags *pflag.FlagSet) action {
	return taskCommand(flags, 0, 0, func(ctx context.Context, c taskCall) error {
		list, err := c.Schedules(ctx)
		switch {
		case err != nil:
			return err
		case c.asJSON:
			return printJSON(list.Schedules)
		case len(list.Schedules) == 0 && list.Heartbeat == nil:
			lang.Printf("Nothing is scheduled.\n")
			return nil
		}
		rows := [][]string{headings("TASK", "NEXT", "REPEATS", "KIND", "TEXT")}
		for _, task := range list.Schedules {
			kind := lang.Text("task")
			if task.Kind == api.KindReminder {
				kind = lang.Text("reminder")
			}
			rows = append(rows, []string{
				strconv.Itoa(task.Number), describeDue(*task.Schedule), describeRepeat(*task.Schedule), kind, plain.Clip(plain.Line(task.Objective), objectiveWidth),
			})
		}
		if beat := list.Heartbeat; beat != nil {
			rows = append(rows, []string{"-", describeTime(time.UnixMilli(beat.At)), beat.Every, lang.Text(api.KindHeartbeat), cmp.Or(lang.Text(beat.Problem), theme.Path(beat.File))})
		}
		return printTable(os.Stdout, rows)
	})
}

func scheduleAddCommand(flags *pflag.FlagSet) action {
	var asked api.NewSchedule
	delay := flags.String("in", "", "after `DELAY`, such as 20m, 1h30m or 2d")
	flags.StringVar(&asked.At, "at", "", "at `TIME`, such as 17:30, \"fri 9:00\" or an ISO time")
	flags.StringVar(&asked.Recurrence, "repeat", "", "at that time of day again: `daily`, weekly or weekdays")
	flags.StringVar(&asked.Cron, "cron", "", "at the times of a `LINE` of five fields")
	flags.StringVar(&asked.TimeZone, "zone", "", "by the clocks of `ZONE`, such as Asia/Shanghai")
	flags.BoolVar(&asked.Task, "task", false, "give it to the coding agent; the next three imply this")
	flags.StringVar(&asked.Agent, "agent", "", "give it to the backend or profile `NAME`")
	flags.StringVar(&asked.Project, "project", "", "work in `DIR`, or in a project of that name")
	flags.BoolVar(&asked.ReadOnly, "read-only", false, "it changes no file, so it waits for no other task")
	return taskCommand(flags, 0, anyNumber, func(ctx context.Context, c taskCall) (err error) {
		if given := slices.DeleteFunc([]string{*delay, asked.At, asked.Cron}, func(s string) bool { return s == "" }); len(given) != 1 {
			return wrongCallf("say when, with one of --in, --at and --cron")
		}
		if asked.Cron != "" && asked.Recurrence != "" {
			return wrongCallf("--cron already says how it repeats: leave out --repeat")
		}
		if *delay != "" {
			asked.At = "in " + *delay
		}
		asked.Task = asked.Task || asked.Agent != "" || asked.Project != "" || asked.ReadOnly
		if asked.Objective, err = readObjective(ctx, c.operands); err != nil {
			return err
		}
		task, err := c.AddSchedule(ctx, asked)
		if err == nil && !c.asJSON {
			fmt.Fprintln(os.Stderr, describePlan(task))
		}
		return c.report(task, err, "%d")
	})
}

func scheduleResumeCommand(flags *pflag.FlagSet) action {
	return taskCommand(flags, 1, 1, func(ctx context.Context, c taskCall) error {
		task, err := c.ActOnTask(ctx, c.operands[0], api.ResumeSchedule)
		if err != nil || c.asJSON {
			return c.report(task, err, "")
		}
		_, err = fmt.Println(lang.Sprintf("Schedule %d is next due %s.", task.Number, describeDue(*task.Schedule)))
		return err
	})
}

func scheduleRunCommand(flags *pflag.FlagSet) action {
	wait := flags.Bool("wait", false, waitHelp)
	return taskCommand(flags, 1, 1, func(ctx context.Context, c taskCall) (err error) {
		var task api.Task
		if c.operands[0] == api.KindHeartbeat {
			task, err = c.RunHeartbeat(ctx)
		} else {
			task, err = c.ActOnTask(ctx, c.operands[0], api.RunSchedule)
		}
		if err == nil && (*wait || task.Status == api.StatusFailed) {
			return c.await(ctx, []string{task.ID})
		}
		return c.report(task, err, "%d")
	})
}

// scheduleCancelCommand will not stop a task at work for a mistyped number.
func scheduleCancelCommand(flags *pflag.FlagSet) action {
	return taskCommand(flags, 1, 1, func(ctx context.Context, c taskCall) error {
		detail, err := c.TaskDetail(ctx, c.operands[0])
		if err != nil {
			return err
		}
		if detail.Task.Status != api.StatusScheduled {
			return fmt.Errorf("task %d is %s, not scheduled", detail.Task.Number, detail.Task.Status)
		}
		task, err := c.CancelTask(ctx, detail.Task.ID)
		return c.report(task, err, "Schedule %d is cancelled.")
	})
}
