package tasks

import (
	"cmp"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/widget"
)

// taskActions are those that need a task, the most pressing first.
func taskActions() []keys.Action {
	return []keys.Action{
		keys.ApproveTask, keys.IsolateTask, keys.ApplyTask, keys.DiscardTask, keys.PauseSchedule, keys.CancelTask,
		keys.FollowUp, keys.UndoTask, keys.RetryTask, keys.CopyResult, keys.CopyResume,
	}
}

// A call is an action on a task. A held key makes one at a time.
type call struct {
	id     string
	action keys.Action
}

// markRead is the one action that has no key.
const markRead keys.Action = "read"

// redoTask is what the undo key does to a task that is undone.
const redoTask keys.Action = "task_redo"

type acted struct {
	call
	task api.Task
	err  error
}

// obstacle says why an action cannot be taken on a task, or nothing if it can.
func (m *Model) obstacle(action keys.Action, task *api.Task) string {
	w := m.words
	onWorktree := action == keys.ApplyTask || action == keys.DiscardTask
	switch {
	case meaning(action, task) == runSchedule:
		return ""
	case action == keys.PauseSchedule && !waits(task):
		return w.NotScheduled
	case task.Kind == api.KindReminder && (action == keys.RetryTask || action == keys.FollowUp):
		return w.IsReminder
	case action == keys.FollowUp && waits(task):
		return w.NotRun
	case action == keys.ApproveTask && task.Authorization == nil:
		return w.NotAsking
	case action == keys.IsolateTask && (task.Status != api.StatusQueued || task.WaitsFor == 0):
		return w.NotWaiting
	case action == keys.CancelTask && task.Status == api.StatusCancelling:
		return w.Stopping
	case action == keys.CancelTask && task.Status.Ended():
		return w.Ended
	case onWorktree && task.Worktree == "":
		return w.NoWorktree
	case !task.Status.Ended() && (onWorktree || action == keys.UndoTask || action == keys.RetryTask):
		return w.NotEnded
	case meaning(action, task) == redoTask:
		return ""
	case action == keys.UndoTask && task.Worktree != "":
		return w.NotApplied
	case action == keys.UndoTask && (task.Changes == nil || task.Changes.Files == 0):
		return w.NothingToUndo
	case action == keys.CopyResult && m.copyable(task) == "":
		return w.NothingToCopy
	case action == keys.CopyResume && m.detail.of(task).Resume == "":
		return w.NoSession
	}
	return ""
}

func (m *Model) copyable(task *api.Task) string {
	if m.detail.partOf(task) == changesPart {
		return m.detail.of(task).Diff
	}
	return plain.Text(cmp.Or(m.detail.of(task).Task.Result, task.Result, task.Error))
}

func (m *Model) act(action keys.Action) tea.Cmd {
	task, ok := m.list.Selected()
	if !ok {
		return widget.Warn(m.words.NoTask)
	}
	if why := m.obstacle(action, task); why != "" {
		return widget.Warn(fmt.Sprintf(why, task.Number))
	}
	action = meaning(action, task)
	copied := widget.Inform(fmt.Sprintf(m.words.Done[action], task.Number))
	switch action {
	case keys.ApproveTask:
		return widget.Send(ShowRequest{task.Authorization.ID})
	case keys.FollowUp:
		m.form = m.newForm(task)
		return nil
	case keys.CopyResult:
		return tea.Batch(tea.SetClipboard(m.copyable(task)), copied, m.read(task))
	case keys.CopyResume:
		return tea.Batch(tea.SetClipboard(plain.Text(m.detail.of(task).Resume)), copied)
	}
	if question, ok := m.words.Ask[action]; ok {
		m.confirm = &widget.Confirm{Question: fmt.Sprintf(question, task.Number), Do: m.request(call{task.ID, action})}
		return nil
	}
	return m.once(call{task.ID, action})
}

func (m *Model) read(task *api.Task) tea.Cmd {
	if !task.Unread() {
		return nil
	}
	return m.once(call{task.ID, markRead})
}

func (m *Model) once(c call) tea.Cmd {
	if m.calling[c] {
		return nil
	}
	m.calling[c] = true
	return m.request(c)
}

func (m *Model) request(c call) tea.Cmd {
	routes := map[keys.Action]api.TaskAction{
		keys.RetryTask: api.RetryTask, keys.UndoTask: api.UndoTask, redoTask: api.RedoTask, keys.IsolateTask: api.IsolateTask,
		keys.ApplyTask: api.ApplyTask, keys.DiscardTask: api.DiscardTask, markRead: api.ReadTask,
		keys.PauseSchedule: api.PauseSchedule, resumeSchedule: api.ResumeSchedule, runSchedule: api.RunSchedule,
	}
	return func() tea.Msg {
		result := acted{call: c}
		if c.action == keys.CancelTask {
			result.task, result.err = m.gateway.CancelTask(m.ctx, c.id)
		} else {
			result.task, result.err = m.gateway.ActOnTask(m.ctx, c.id, routes[c.action])
		}
		return result
	}
}

// finish reports on a call. The task's new state comes as an event, in order with the others.
func (m *Model) finish(result acted) tea.Cmd {
	delete(m.calling, result.call)
	switch {
	case result.err != nil:
		m.refusal = result.err.Error()
		return nil
	case result.action == markRead:
		return nil
	case result.action == keys.RetryTask, result.action == runSchedule:
		m.goTo(result.task)
	}
	return widget.Inform(fmt.Sprintf(m.words.Done[result.action], result.task.Number))
}

// goTo selects a task that was just made, whether or not its first event has come.
func (m *Model) goTo(task api.Task) {
	if _, known := m.ledger.byID[task.ID]; !known {
		m.take(task)
	}
	m.list.Filter("")
	m.list.Select(task.ID)
}
