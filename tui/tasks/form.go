package tasks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/widget"
)

// A form asks for a new task, or for a follow-up, which keeps its thread's agent and project.
type form struct {
	follows            *api.Task
	objective, project *widget.Input
	inProject          bool
	agents             *widget.List[api.Agent]
	sending            bool
}

type added struct {
	form *form
	task api.Task
	err  error
}

func (m *Model) newForm(follows *api.Task) *form {
	name, w := func(agent api.Agent) string { return agent.Name }, m.words
	f := &form{
		follows: follows, agents: widget.NewList(name, name),
		objective: widget.NewInput(m.theme, w.Objective, w.Placeholder), project: widget.NewInput(m.theme, w.Project, w.Here),
	}
	if follows != nil && follows.Interrupted {
		f.objective.Set(w.CarryOn)
	}
	f.offer(m.agents.agents)
	return f
}

// offer lists the default agent, and then those that can be used.
func (f *form) offer(agents []api.Agent) {
	if f.follows == nil {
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

func (f *form) input() *widget.Input {
	if f.inProject {
		return f.project
	}
	return f.objective
}

func (m *Model) formKey(key tea.KeyPressMsg, action keys.Action) tea.Cmd {
	switch f := m.form; action {
	case keys.Stop, keys.Quit:
		m.form = nil
	case keys.NextView, keys.PreviousView:
		f.inProject = !f.inProject && f.follows == nil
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
		f.inProject = false
		return nil
	}
	if f.follows != nil {
		task.Follows = f.follows.ID
	} else if agent, ok := f.agents.Selected(); ok {
		task.Agent = agent.Name
	}
	f.sending = true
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
	m.goTo(result.task)
	return widget.Inform(fmt.Sprintf(m.words.Started, result.task.Number))
}

func (m *Model) formBox(width, height int) ([]string, *tea.Cursor) {
	t, f, w, inner := m.theme, m.form, m.words, width-widget.BoxInset
	objective, cursor := f.objective.View(inner)
	title, lines := w.NewTitle, []string{objective}
	if f.follows != nil {
		title = fmt.Sprintf(w.FollowTitle, f.follows.Number)
		lines = append(lines, t.Dot(m.facts(f.follows, inner)...), t.Muted.Render(plain.Line(f.follows.Objective)))
	} else {
		project, inProject := f.project.View(inner)
		if f.inProject {
			cursor, inProject.Y = inProject, 1
		}
		lines = append(lines, project, "")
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
	return m.theme.Dot(plain.Line(cmp.Or(agent.Label, agent.Name)), m.mode(agent.Mode), m.theme.Warning.Render(plain.Line(agent.Problem)))
}

func (m *Model) noAgents(width int) []string {
	if m.agents.err != nil {
		return theme.Wrap(m.theme.Danger, plain.Line(m.agents.err.Error()), width)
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
