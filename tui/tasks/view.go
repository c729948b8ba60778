package tasks

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/widget"
)

const (
	// wideWindow is the least in which the list and the detail stand side by side.
	wideWindow = 100
	rowHeight  = 2
	formBorder = 2
)

func (m *Model) wide() bool { return m.width >= wideWindow }

func (m *Model) columns(width int) (list, detail int) {
	if !m.wide() {
		return width, width
	}
	list = min(width*2/5, 68)
	return list, width - list
}

// Cursor is that of the open input, if there is one.
func (m *Model) Cursor() *tea.Cursor { return m.cursor }

// Body returns the panes, over whatever is being asked.
func (m *Model) Body(width, height int) []string {
	dock := widget.Dock{Input: m.filter, Refusal: m.refusal}
	// The form's list of agents gives way to a refusal.
	refusal, _ := widget.Dock{Refusal: m.refusal}.Under(m.theme, width, 0, nil)
	var inForm *tea.Cursor
	if m.form != nil {
		dock.Lines, inForm = m.formBox(width, max(height-len(refusal), min(height, max(len(m.form.inputs()), 2)+formBorder)))
	} else if m.confirm != nil {
		dock.Lines = m.confirm.View(m.theme, width)
	}
	var lines []string
	lines, m.cursor = dock.Under(m.theme, width, height, func(height int) []string { return m.panes(width, height) })
	if inForm != nil {
		inForm.Y += len(lines) - len(refusal) - len(dock.Lines)
		m.cursor = inForm
	}
	return lines
}

func (m *Model) panes(width, height int) []string {
	listWidth, detailWidth := m.columns(width)
	task, selected := m.list.Selected()
	switch {
	case height < 2+rowHeight:
		return theme.Fill(nil, height)
	case !selected:
		return m.box(false, m.listTitle()).Draw(m.nothing(width-widget.BoxInset), width, height)
	case m.wide():
		return widget.Beside(m.listBox(listWidth, height), m.detailBox(task, detailWidth, height))
	case m.open:
		return m.detailBox(task, width, height)
	}
	return m.listBox(width, height)
}

func (m *Model) box(focused bool, title string) widget.Box {
	if focused && m.form == nil {
		return widget.Box{Border: m.theme.Accent, Title: title}
	}
	return widget.Box{Border: m.theme.Faint, Title: title}
}

func (m *Model) listTitle() string {
	title := m.theme.Strong.Render(m.words.Title)
	if query := m.list.Query(); query != "" {
		return title + m.theme.Accent.Render(" /"+plain.Line(query))
	}
	return title
}

// nothing stands in for an empty list, and says how to get a first task.
func (m *Model) nothing(width int) []string {
	t, w := m.theme, m.words
	switch {
	case m.problem != "":
		return theme.Wrap(t.Danger, plain.Line(m.problem), width)
	case m.list.Query() != "":
		return theme.Wrap(t.Muted, w.NoMatch, width)
	case m.link == 0 || m.ledger.heard != nil:
		return theme.Wrap(t.Muted, w.Loading, width)
	}
	invitation := theme.Wrap(lipgloss.NewStyle(), fmt.Sprintf(w.Empty, m.key(keys.NewTask)), width)
	agents := usable(m.agents.agents)
	if len(agents) == 0 {
		return stack(invitation, m.noAgents(width))
	}
	found := []string{t.Muted.Bold(true).Render(w.Found)}
	for _, agent := range agents {
		found = append(found, "  "+m.describe(agent))
	}
	if agents[0].Default {
		return stack(invitation, found)
	}
	return stack(invitation, found, theme.Wrap(t.Muted, fmt.Sprintf(w.Choose, plain.Line(agents[0].Name)), width))
}

func (m *Model) key(action keys.Action) string { return m.keys.For(keys.InTasks).Key(action, false) }

func (m *Model) listBox(width, height int) []string {
	tasks, selected := m.list.Visible((height - 2) / rowHeight)
	var digits int
	for _, task := range tasks {
		digits = max(digits, len(strconv.Itoa(task.Number)))
	}
	var lines []string
	for i, task := range tasks {
		lines = append(lines, m.row(task, i == selected, digits, width-widget.BoxInset)...)
	}
	box := m.box(!m.open, m.listTitle())
	box.Note, box.Extent = m.theme.Muted.Render(fmt.Sprintf(m.words.Place, m.list.Index()+1, m.list.Len())), m.list.Extent()
	return box.Draw(lines, width, height)
}

func (m *Model) row(task *api.Task, selected bool, digits, width int) []string {
	t := m.theme
	bar, text, age := " ", lipgloss.NewStyle(), t.Muted.Render(m.age(task))
	if selected {
		bar, text = t.Accent.Render("▌"), t.Accent.Bold(true)
	}
	if selected && m.open {
		bar = t.Accent.Render("▏") // shows without colour that the keys have left the list
	}
	if task.Unread() {
		text, age = text.Bold(true), t.Good.Render("• ")+age
	}
	sign, style := m.sign(task)
	first := bar + style.Render(sign) + t.Muted.Render(fmt.Sprintf(" %*d ", digits, task.Number)) + text.Render(oneLine(task.Objective, width))

	var status, mode, project, last string
	if task.Status != api.StatusCompleted && task.State() != api.StatusRunning {
		status = m.status(task)
	}
	if agent, _ := m.defaultAgent(); task.Status.Active() && task.Mode != agent.Mode {
		mode = task.Mode // the header has the default's
	}
	if task.Project != "" {
		project = t.Muted.Render(plain.Line(filepath.Base(task.Project)))
	}
	if task.Status.Active() {
		last = t.Muted.Render(oneLine(task.Doing, width))
	} else if last = m.changes(task.Changes); task.Worktree != "" {
		status = t.Dot(status, t.Warning.Render(m.words.ToApply))
	}
	if task.Kind == api.KindReminder {
		last = t.Muted.Render(m.words.Reminder)
	}
	second := bar + strings.Repeat(" ", digits+3) + t.Dot(status, m.agentInMode(task.Agent, mode), project, last)
	return []string{theme.Spread(first, age, width), second}
}

// oneLine cleans no more of a text than can be shown, however long it is.
func oneLine(text string, width int) string { return plain.Line(plain.Clip(text, 4*max(width, 1))) }
