package talk

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/api"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/widget"
)

// A Gateway is the routes that the view calls. Its methods block.
type Gateway interface {
	Tasks(context.Context) ([]api.Task, error)
	TaskDetail(ctx context.Context, id string) (api.TaskDetail, error)
	CancelTask(ctx context.Context, id string) (api.Task, error)
	ActOnTask(ctx context.Context, id string, action api.TaskAction) (api.Task, error)
}

// work is what the view knows of tasks.
type work struct {
	live []api.Task // of any conversation, oldest first
	// latest is those of this conversation's last request, which the keys act on.
	latest []api.Task
	// newer holds the tasks that an event told of since the list was asked for. It is nil once that has come.
	newer map[string]bool
}

type (
	tasksListed []api.Task
	// taskAnnounced is a task that a turn speaks of.
	taskAnnounced struct {
		task          api.Task
		session, turn string
	}
)

// listTasks catches up with what happened while there was no link.
func (m *Model) listTasks() tea.Cmd {
	m.work.newer = map[string]bool{}
	return func() tea.Msg {
		tasks, err := m.options.Gateway.Tasks(m.options.Context)
		if err != nil {
			return nil // events still bring each task that changes, and the Tasks view says what is wrong
		}
		return tasksListed(tasks)
	}
}

func (m *Model) takeTasks(tasks tasksListed) {
	w := &m.work
	was := w.live
	w.live = slices.DeleteFunc(slices.Clone(was), func(task api.Task) bool { return !w.newer[task.ID] })
	for _, task := range slices.Backward(tasks) {
		if !w.newer[task.ID] && (task.Status.Active() || indexOf(was, task) >= 0) {
			m.followTask(task, indexOf(was, task) >= 0)
		}
	}
	w.newer = nil
}

func indexOf(tasks []api.Task, task api.Task) int {
	return slices.IndexFunc(tasks, func(other api.Task) bool { return other.ID == task.ID })
}

func (m *Model) taskChanged(task api.Task, justEnded bool) {
	if m.work.newer != nil {
		m.work.newer[task.ID] = true
	}
	m.followTask(task, justEnded || indexOf(m.work.live, task) >= 0)
}

func (m *Model) followTask(task api.Task, wasLive bool) {
	w := &m.work
	w.live = slices.DeleteFunc(w.live, func(other api.Task) bool { return other.ID == task.ID })
	if task.Status.Active() {
		w.live = append(w.live, task)
		slices.SortFunc(w.live, func(a, b api.Task) int { return cmp.Compare(a.Number, b.Number) })
	}
	switch {
	case task.SessionID != m.session:
	case task.Schedule != nil && task.TurnID != "" && task.StartedAt == 0 && !task.Status.Active(): // a schedule's line says when it is due, and takes no keys
		m.transcript.Task(task, nil)
		m.transcript.Result(task, "")
	case task.Kind == api.KindReminder:
		m.transcript.Result(task, "")
	case wasLive || task.Status.Active():
		m.showTask(task)
		m.transcript.Result(task, "")
	}
}

// showTask draws a task of this conversation. The keys go to the newest request, so the others lose their hints.
func (m *Model) showTask(task api.Task) {
	w := &m.work
	switch at := indexOf(w.latest, task); {
	case at >= 0:
		w.latest[at] = task
	case len(w.latest) == 0, task.TurnID != "" && task.TurnID == w.latest[0].TurnID:
		w.latest = append(w.latest, task)
	case task.Number > w.latest[0].Number:
		for _, earlier := range w.latest {
			m.transcript.Task(earlier, nil)
		}
		w.latest = []api.Task{task}
	default:
		m.transcript.Task(task, nil)
	}
	for _, task := range w.latest {
		m.transcript.Task(task, m.taskHints(task))
	}
}

// began reports that a live task came of turn.
func (w *work) began(turn string) bool {
	return turn != "" && slices.ContainsFunc(w.live, func(task api.Task) bool { return task.TurnID == turn })
}

// target returns the task that action would act on, or nil.
func (w *work) target(action keys.Action) *api.Task {
	for i, task := range slices.Backward(w.latest) {
		waiting := task.Status == api.StatusQueued
		if action == keys.CancelNew && (waiting || task.Status == api.StatusRunning) || action == keys.RunNow && waiting && task.WaitsFor != 0 {
			return &w.latest[i]
		}
	}
	return nil
}

func (m *Model) taskHints(task api.Task) (hints []keys.Hint) {
	offer := func(action keys.Action, label string) {
		if target := m.work.target(action); target != nil && target.ID == task.ID {
			hints = append(hints, m.keys.Hint(action, false, label))
		}
	}
	offer(keys.CancelNew, m.text.Tasks.Cancels)
	offer(keys.RunNow, m.text.Tasks.RunsNow)
	return hints
}

// actOnTask cancels the newest task, or runs a waiting one now. The gateway's events show what comes of it.
func (m *Model) actOnTask(action keys.Action) tea.Cmd {
	target, o := m.work.target(action), m.options
	if target == nil {
		m.warn(pick(action == keys.RunNow, m.text.Tasks.NoneWaits, m.text.Tasks.NoneToCancel))
		return nil
	}
	id := target.ID
	m.inform(fmt.Sprintf(pick(action == keys.RunNow, m.text.Tasks.Isolating, m.text.Tasks.Cancelling), target.Number))
	return func() tea.Msg {
		var err error
		if action == keys.RunNow {
			_, err = o.Gateway.ActOnTask(o.Context, id, api.IsolateTask)
		} else {
			_, err = o.Gateway.CancelTask(o.Context, id)
		}
		if err != nil {
			return widget.Warn(err.Error())()
		}
		return nil
	}
}

// fetchAnnounced gets the results that a turn speaks of and the screen lacks, such as another conversation's.
func (m *Model) fetchAnnounced(e api.Event) tea.Cmd {
	var cmds []tea.Cmd
	o, session := m.options, m.session
	for _, id := range e.TaskIDs {
		if e.Origin != api.FromAnnouncement || m.transcript.HasResult(id) {
			continue
		}
		cmds = append(cmds, func() tea.Msg {
			detail, err := o.Gateway.TaskDetail(o.Context, id)
			if err != nil {
				return widget.Warn(err.Error())()
			}
			return taskAnnounced{detail.Task, session, e.TurnID}
		})
	}
	return tea.Sequence(cmds...)
}
