// Package tasks is the Tasks view: the list of tasks, and all that is known of the selected one.
package tasks

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/assets"
	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/widget"
	"qwenaudio/tui/wire"
)

const frameTime = 125 * time.Millisecond

// A Gateway is the routes that the view calls.
type Gateway interface {
	TaskList(context.Context) (api.TaskList, error)
	TaskDetail(ctx context.Context, id string) (api.TaskDetail, error)
	AddTask(context.Context, api.NewTask) (api.Task, error)
	AddSchedule(context.Context, api.NewSchedule) (api.Task, error)
	CancelTask(ctx context.Context, id string) (api.Task, error)
	ActOnTask(ctx context.Context, id string, action api.TaskAction) (api.Task, error)
	Agents(context.Context) ([]api.Agent, error)
}

// ShowRequest asks the root model for the approval dialog, at one request.
type ShowRequest struct{ ID string }

type (
	listed struct {
		link int
		api.TaskList
		err error
	}
	agentsFound struct {
		agents []api.Agent
		err    error
	}
	tick struct{}
)

// A Model is the Tasks view. It follows the tasks even while it is hidden.
type Model struct {
	ctx     context.Context
	gateway Gateway
	theme   *theme.Theme
	words   *words
	footer  *assets.FooterText
	shared  *assets.TasksText
	keys    keys.Map

	ledger  ledger
	list    *widget.List[*api.Task]
	link    int // counts the links, so that a list from an earlier one is ignored
	online  bool
	problem string // why there is no list
	agents  agentsFound
	calling map[call]bool

	width  int
	shown  bool
	open   bool // the keys go to the detail, not the list
	detail detail

	// At most one of these is open.
	filter  *widget.Input
	form    *form
	confirm *widget.Confirm

	cursor  *tea.Cursor
	refusal string // why the last call failed, or what is wrong with the tasks' file, shown whole until the next key

	frame   int
	ticking bool
}

// New returns the view, which asks for nothing until the link is up.
func New(ctx context.Context, gateway Gateway, t *theme.Theme, text *assets.Text, all keys.Map, language string) *Model {
	m := &Model{
		ctx: ctx, gateway: gateway, theme: t, words: assets.Words[words]("tasks", language), footer: &text.Footer, shared: &text.Tasks, keys: all,
		ledger: ledger{byID: map[string]*api.Task{}}, calling: map[call]bool{},
	}
	m.list = widget.NewList(func(task *api.Task) string { return task.ID }, m.searchText)
	return m
}

func (m *Model) searchText(task *api.Task) string {
	text := strconv.Itoa(task.Number) + " " + task.Objective + " " + task.Agent + " " + task.Project + " " + m.shared.States[task.State()]
	if task.Unread() {
		text += " " + m.words.Unread
	}
	return text
}

// Update takes the line's news, and the results of its own commands.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case wire.Up:
		return tea.Batch(m.fetchList(), m.findAgents)
	case widget.Reconfigured:
		return m.findAgents
	case wire.Dropped:
		m.online = false
	case api.Event:
		if msg.Task != nil {
			m.take(*msg.Task)
		}
	case listed:
		m.takeList(msg)
	case agentsFound:
		m.takeAgents(msg)
	case acted:
		return m.finish(msg)
	case added:
		return m.finishForm(msg)
	case drawn:
		m.detail.take(msg)
	case tea.WindowSizeMsg:
		m.width = msg.Width
	case tick:
		m.frame, m.ticking = m.frame+1, false
	}
	return nil
}

// Schedule asks for whatever the screen now lacks. The root model calls it after every message.
func (m *Model) Schedule() tea.Cmd {
	if !m.shown || !m.online {
		return nil
	}
	if m.ticking || m.ledger.tally.running == 0 {
		return m.refreshDetail()
	}
	m.ticking = true
	return tea.Batch(m.refreshDetail(), tea.Tick(frameTime, func(time.Time) tea.Msg { return tick{} }))
}

// Show takes the news that the view has come on the screen, or left it.
func (m *Model) Show(shown bool) tea.Cmd {
	m.shown = shown
	return nil
}

func (m *Model) fetchList() tea.Cmd {
	m.link, m.online = m.link+1, true
	m.ledger.expectList()
	link := m.link
	return func() tea.Msg {
		list, err := m.gateway.TaskList(m.ctx)
		return listed{link, list, err}
	}
}

func (m *Model) takeList(list listed) {
	if list.link != m.link {
		return
	}
	if m.problem = ""; list.err != nil {
		m.problem = fmt.Sprintf(m.words.NoList, lang.Text(list.err.Error()))
	}
	m.refusal = cmp.Or(list.Warning, m.refusal)
	m.ledger.replace(list.Tasks)
	m.list.Set(m.ledger.sorted())
	m.detail.changes++
}

func (m *Model) take(task api.Task) {
	if m.ledger.put(task) {
		// Someone who is not looking comes back to the newest, and not to what was once on top.
		atTop := !m.shown && m.list.Index() == 0 && !m.open
		if m.list.Set(m.ledger.sorted()); atTop {
			m.list.Move(keys.FirstRow)
		}
	}
	if task.ID == m.detail.id {
		m.detail.changes++
	}
}

func (m *Model) findAgents() tea.Msg {
	agents, err := m.gateway.Agents(m.ctx)
	return agentsFound{agents, err}
}

func (m *Model) takeAgents(found agentsFound) {
	if m.agents = found; m.form != nil {
		m.form.offer(found.agents)
	}
}

// Objective says what a task is for, if it is known.
func (m *Model) Objective(id string) string {
	if task, ok := m.ledger.byID[id]; ok {
		return task.Objective
	}
	return ""
}

// Farewell says what goes on after the screen has closed, if anything does.
func (m *Model) Farewell() string {
	switch active := m.ledger.tally.active; {
	case active == 0 || !m.online:
		return ""
	case active == 1:
		return m.words.LeftOne
	default:
		return fmt.Sprintf(m.words.LeftMany, active)
	}
}
