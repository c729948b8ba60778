package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/tui/approve"
	"qwenaudio/tui/history"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/memory"
	"qwenaudio/tui/pages"
	"qwenaudio/tui/settings"
	"qwenaudio/tui/talk"
	"qwenaudio/tui/tasks"
)

// A page fills the space between the header and the state line, and takes the keys while it does.
type page interface {
	Key(tea.KeyPressMsg, keys.Action) tea.Cmd
	Body(width, height int) []string
	Hints() []keys.Hint
}

type scroller interface{ Scroll(lines int) }

// A view is a page that lasts, and keeps up while it is hidden. It may send widget.Back and widget.Notice.
// Unless it is Typing, the root model takes the keys for help, quitting and other views.
type view interface {
	page
	scroller
	// Update takes each item of the line's news, and the result of any view's command.
	Update(tea.Msg) tea.Cmd
	// Show says that it has come on the screen, or left it.
	Show(shown bool) tea.Cmd
	// Scope names the keys that work now.
	Scope() keys.Scope
	// Typing reports an open input, which characters belong to.
	Typing() bool
	Paste(text string)
	// Cursor is within the last Body, or nil.
	Cursor() *tea.Cursor
	// Badge follows the name in its tab.
	Badge() string
}

// A place is a view, or the conversation. Those with a name are the tabs.
type place struct {
	name string
	page page
}

// mount lists the places, the tabs in their order.
func (m *root) mount() {
	o := m.options
	m.tasks = tasks.New(m.ctx, o.Gateway, m.theme, m.text, m.keys, o.Language)
	m.dialog = approve.New(m.ctx, m.theme, m.keys, approve.Options{
		Gateway: o.Gateway, Language: o.Language, Objective: m.tasks.Objective, Occupied: m.occupied,
	})
	review := memory.New(m.ctx, m.theme, m.text, m.keys, memory.Options{
		Gateway: o.Gateway, Language: o.Language, LocalFiles: !o.remote(), Pause: m.talk.Pause,
	})
	m.stored = history.New(m.ctx, m.theme, &m.text.Footer, m.keys, history.Options{
		Gateway: o.Gateway, Language: o.Language, Directory: o.Hello.WorkingDirectory, Current: m.talk.Session,
	})
	m.settings = settings.New(m.ctx, m.theme, &m.text.Footer, m.keys, settings.Options{
		Home: o.Home, Config: o.Config, Language: o.Language, Remote: o.remote(),
	})
	m.places = []place{
		{m.words.Talk, m.talk},
		{m.words.Tasks, m.tasks},
		{m.words.Memory, review},
		{m.words.Settings, m.settings},
		{"", m.stored},
	}
}

// tell gives every view a message, and the dialog.
func (m *root) tell(msg tea.Msg) tea.Cmd {
	cmds := []tea.Cmd{m.dialog.Update(msg)}
	for _, place := range m.places {
		if v, ok := place.page.(view); ok {
			cmds = append(cmds, v.Update(msg))
		}
	}
	return tea.Batch(cmds...)
}

// show goes to a place.
func (m *root) show(next page) tea.Cmd {
	var cmds []tea.Cmd
	if v, ok := m.place.(view); ok && m.place != next {
		cmds = append(cmds, v.Show(false))
	}
	if v, ok := next.(view); ok && m.place != next {
		cmds = append(cmds, v.Show(true))
	}
	m.place, m.page = next, next
	return tea.Batch(cmds...)
}

func (m *root) tabs() []place {
	return slices.DeleteFunc(slices.Clone(m.places), func(p place) bool { return p.name == "" })
}

// tabAfter returns the tab that is steps on from the present one.
func (m *root) tabAfter(steps int) place {
	tabs := m.tabs()
	at := max(slices.IndexFunc(tabs, func(p place) bool { return p.page == m.place }), 0)
	return tabs[(at+steps+len(tabs))%len(tabs)]
}

// scopeOf names a page's keys. Those that belong to no view answer questions at most.
func scopeOf(p page) keys.Scope {
	switch p := p.(type) {
	case *talk.Model:
		return p.Scope()
	case view:
		return p.Scope()
	}
	return keys.InQuestion
}

// occupied reports a draft, or a question whose answer could be taken for another's.
func (m *root) occupied() bool {
	_, helping := m.page.(*pages.Help)
	return m.typing() || scopeOf(m.page) == keys.InQuestion && !helping
}

func (m *root) typing() bool {
	p, ok := m.page.(interface{ Typing() bool })
	return ok && p.Typing()
}
