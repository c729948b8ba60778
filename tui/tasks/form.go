package tasks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/widget"
)

// A form asks for a new task, a schedule, or a follow-up, which keeps its thread's agent and project.
type form struct {
	follows            *api.Task
	objective, project *widget.Input
	when               *widget.Input // nil unless it is for a schedule
	focus              int
	agents             *widget.List[api.Agent]
	sending            bool
}

type added struct {
	form *form
	task api.Task
	err  error
}

func newAgentList() *widget.List[api.Agent] {
	name := func(agent api.Agent) string { return agent.Name }
	return widget.NewList(name, name)
}

func (m *Model) newForm(follows *api.Task) *form {
	w := m.words
	f := &form{
		follows: follows, agents: newAgentList(),
		objective: widget.NewInput(m.theme, w.Objective, w.Placeholder), project: widget.NewInput(m.theme, w.Project, w.Here),
	}
	if follows != nil && follows.Interrupted {
		f.objective.Set(w.CarryOn)
	}
	f.offer(m.agents.agents)
	return f
}

// offer lists the default agent, and then those that can be used. A schedule may have none, and is then a reminder.
func (f *form) offer(agents []api.Agent) {
	if f.when != nil {
		f.agents.Set(append([]api.Agent{{}}, usable(agents)...))
	} else if f.follows == nil {
		f.agents.Set(usable(agents))
	}
}

func usable(agents []api.Agent) (first []api.Agent) {
	var others []api.Agent
	for _, agent := range agents {
		if agent.Default {
			first = append(first, agent)
		} else if agent.Ready {
			others = append(others, agent)
		}
	}
	return slices.Concat(first, others)
}

func (f *form) inputs() []*widget.Input {
	switch agent, _ := f.agents.Selected(); {
	case f.follows != nil:
		return []*widget.Input{f.objective}
	case f.when == nil:
		return []*widget.Input{f.objective, f.project}
	case agent.Name == "":
		return []*widget.Input{f.objective, f.when}
	}
	return []*widget.Input{f.objective, f.when, f.project}
}

func (f *form) input() *widget.Input {
	inputs := f.inputs()
	return inputs[min(f.focus, len(inputs)-1)]
}

func (m *Model) formKey(key tea.KeyPressMsg, action keys.Action) tea.Cmd {
	switch f := m.form; action {
	case keys.Stop, keys.Quit:
		m.form = nil
	case keys.NextView:
		f.focus = (f.focus + 1) % len(f.inputs())
	case keys.PreviousView:
		f.focus = (f.focus + len(f.inputs()) - 1) % len(f.inputs())
	case keys.Previous, keys.Next:
		f.agents.Move(action)
	case keys.Send:
		return m.submit(f)
	default:
		f.input().Key(key)
	}
	return nil
}

func (m *Model) submit(f *form) tea.Cmd {
	task := api.NewTask{Objective: strings.TrimSpace(f.objective.Value()), Project: strings.TrimSpace(f.project.Value())}
	if task.Objective == "" || f.sending {
		f.focus = 0
		return nil
	}
	if f.when != nil && strings.TrimSpace(f.when.Value()) == "" {
		f.focus = 1
		return nil
	}
	if f.follows != nil {
		task.Follows = f.follows.ID
	} else if agent, ok := f.agents.Selected(); ok {
		task.Agent = agent.Name
	}
	f.sending = true
	if f.when != nil {
		when := m.parseWhen(strings.TrimSpace(f.when.Value()))
		return func() tea.Msg {
			task, err := m.gateway.AddSchedule(m.ctx, api.NewSchedule{When: when, Objective: task.Objective, Task: task.Agent != "", Agent: task.Agent, Project: task.Project})
			return added{f, task, err}
		}
	}
	return func() tea.Msg {
		task, err := m.gateway.AddTask(m.ctx, task)
		return added{f, task, err}
	}
}

// finishForm keeps what was typed if the task was refused.
func (m *Model) finishForm(result added) tea.Cmd {
	if result.form.sending = false; result.err != nil {
		m.refusal = result.err.Error()
		return nil
	}
	if m.form == result.form {
		m.form = nil
	}
	if m.goTo(result.task); waits(&result.task) {
		return widget.Inform(m.planned(result.task))
	}
	return widget.Inform(fmt.Sprintf(m.words.Started, result.task.Number))
}

func (m *Model) formBox(width, height int) ([]string, *tea.Cursor) {
	t, f, w, inner := m.theme, m.form, m.words, width-widget.BoxInset
	var lines []string
	var cursor *tea.Cursor
	for row, input := range f.inputs() {
		line, at := input.View(inner)
		if lines = append(lines, line); input == f.input() {
			cursor, at.Y = at, row
		}
	}
	title := w.NewTitle
	if f.when != nil {
		title = w.ScheduleTitle
	}
	if f.follows != nil {
		title = fmt.Sprintf(w.FollowTitle, f.follows.Number)
		lines = append(lines, t.Dot(m.facts(f.follows, inner)...), t.Muted.Render(plain.Line(f.follows.Objective)))
	} else {
		lines = append(lines, "")
		lines = append(lines, m.agentChoice(inner, height-2-len(lines))...)
	}
	cursor.X, cursor.Y = cursor.X+widget.BoxInset/2, cursor.Y+1
	return widget.Box{Border: t.Accent, Title: t.Accent.Bold(true).Render(title)}.Draw(lines, width, min(len(lines)+2, height)), cursor
}

func (m *Model) agentChoice(width, height int) (lines []string) {
	if m.form.agents.Len() == 0 {
		return m.noAgents(width)
	}
	agents, selected := m.form.agents.Visible(height)
	for i, agent := range agents {
		mark := m.theme.Muted.Render("○ ")
		if i == selected {
			mark = m.theme.Accent.Render("● ")
		}
		lines = append(lines, mark+m.describe(agent))
	}
	return lines
}

func (m *Model) describe(agent api.Agent) string {
	return m.theme.Dot(plain.Line(cmp.Or(agent.Label, agent.Name, m.words.Reminder)), m.mode(agent.Mode), m.theme.Warning.Render(plain.Line(agent.Problem)))
}

func (m *Model) noAgents(width int) []string {
	if m.agents.err != nil {
		return theme.Wrap(m.theme.Danger, plain.Line(lang.Text(m.agents.err.Error())), width)
	}
	return theme.Wrap(m.theme.Warning, m.words.NoAgents, width)
}

func (m *Model) formHints(table keys.Table) []keys.Hint {
	hints := []keys.Hint{table.Hint(keys.Send, true, m.words.Start), table.Hint(keys.Stop, true, m.footer.Cancel)}
	if m.form.agents.Len() > 1 {
		hints = append(hints, table.Arrows(m.words.Agent))
	}
	if m.form.follows == nil {
		hints = append(hints, table.Hint(keys.NextView, true, m.words.Field))
	}
	return hints
}
