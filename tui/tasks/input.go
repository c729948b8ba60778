package tasks

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/api"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/widget"
)

// Scope names the keys that work now.
func (m *Model) Scope() keys.Scope {
	if m.confirm != nil {
		return keys.InQuestion
	}
	return keys.InTasks
}

// Typing reports an open input.
func (m *Model) Typing() bool { return m.filter != nil || m.form != nil }

// Paste goes to the open input, if there is one.
func (m *Model) Paste(text string) {
	if m.form != nil {
		m.form.input().Paste(text)
	} else if m.filter != nil {
		m.filter.Paste(text)
		m.list.Filter(m.filter.Value())
	}
}

// Scroll takes the wheel.
func (m *Model) Scroll(lines int) {
	if m.open {
		m.detail.pane.Scroll(lines)
	} else {
		m.list.Wheel(lines)
	}
}

// Key takes a key press.
func (m *Model) Key(key tea.KeyPressMsg, action keys.Action) (cmd tea.Cmd) {
	m.refusal = ""
	switch {
	case m.confirm != nil:
		m.confirm, cmd = m.confirm.Key(action)
		return cmd
	case m.form != nil:
		return m.formKey(key, action)
	case m.filter != nil:
		m.filter = m.filter.FilterKey(key, action, m.list.Filter, m.list.Move)
		return nil
	}
	cmd = m.command(action)
	// Only a key shows that someone is there to read: a result that arrives in an open pane stays unread until then.
	if task, ok := m.list.Selected(); ok && m.open {
		return tea.Batch(cmd, m.read(task))
	}
	return cmd
}

func (m *Model) command(action keys.Action) tea.Cmd {
	task, selected := m.list.Selected()
	switch {
	case m.open && m.detail.pane.Move(action), !m.open && m.list.Move(action):
	case slices.Contains(taskActions(), action):
		return m.act(action)
	case action == keys.NewTask:
		m.form = m.newForm(nil)
		return m.findAgents
	case action == keys.NewSchedule:
		m.form = m.newScheduleForm()
		return m.findAgents
	case action == keys.Filter:
		m.filter, m.open = widget.NewInput(m.theme, m.words.Filter, ""), false
		m.filter.Set(m.list.Query())
	case action == keys.Send && m.open:
		m.detail.expanded = !m.detail.expanded
	case action == keys.Send, action == keys.Right:
		m.open = selected
	case action == keys.NextPart && selected:
		m.turn(task, 1)
	case action == keys.PreviousPart && selected:
		m.turn(task, -1)
	case action == keys.Left, action == keys.Stop && m.open:
		m.open = false
	case action == keys.Stop && m.list.Query() != "":
		m.list.Filter("")
	case action == keys.Stop:
		return widget.Send(widget.Back{})
	}
	return nil
}

// turn goes to another part of the detail, which a narrow window must open to show.
func (m *Model) turn(task *api.Task, by int) {
	all := parts()
	m.detail.chosen = all[(slices.Index(all, m.detail.partOf(task))+by+len(all))%len(all)]
	m.open = m.open || !m.wide()
}

// Hints returns the keys that work now, the most useful first.
func (m *Model) Hints() []keys.Hint {
	table, w := m.keys.For(keys.InTasks), m.words
	switch {
	case m.confirm != nil:
		return m.confirm.Hints(m.keys, m.footer)
	case m.form != nil:
		return m.formHints(table)
	case m.filter != nil:
		return []keys.Hint{table.Hint(keys.Send, true, w.Keep), table.Hint(keys.Stop, true, w.Clear), table.Arrows(m.footer.Choose)}
	}
	var hints []keys.Hint
	offer := func(when bool, action keys.Action, label string) {
		if when {
			hints = append(hints, table.Hint(action, false, label))
		}
	}
	task, selected := m.list.Selected()
	offer(m.open, keys.Stop, m.footer.Back)
	offer(!m.open && m.list.Query() != "", keys.Stop, w.Clear)
	offer(!m.open && selected, keys.Send, w.Open)
	offer(m.open, keys.NextPart, w.Part)
	offer(m.open && selected && m.detail.partOf(task) == workPart, keys.Send, map[bool]string{false: w.Expand, true: w.Fold}[m.detail.expanded])
	offer(!m.open && (!selected || !task.Status.Active()), keys.NewTask, w.Keys[keys.NewTask])
	for _, action := range taskActions() {
		if selected {
			offer(m.obstacle(action, task) == "", action, w.Keys[meaning(action, task)])
		}
	}
	offer(!m.open && selected && task.Status.Active(), keys.NewTask, w.Keys[keys.NewTask])
	offer(!m.open && selected, keys.Filter, w.Keys[keys.Filter])
	offer(!m.open, keys.NewSchedule, w.Keys[keys.NewSchedule])
	return hints
}
