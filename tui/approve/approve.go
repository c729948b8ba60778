// Package approve is the dialog that shows requests for approval, over any view.
package approve

import (
	"context"
	"fmt"
	"slices"
	"strings"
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

// A Gateway takes decisions.
type Gateway interface {
	Decide(ctx context.Context, id string, decision api.Decision) (api.Authorization, error)
}

// Options are what the dialog works with.
type Options struct {
	Gateway  Gateway
	Language string
	// Objective says what a task is for.
	Objective func(id string) string
	// Occupied reports a draft or a question beneath the dialog, which keeps the keys until the user says otherwise.
	Occupied func() bool
}

type words struct {
	Asks                                map[string]string // by category
	Choices, Confirm, Outcomes          map[api.Decision]string
	Voice, Task, Place, More, Withdrawn string
	Yielding, Waiting, None, Failed     string
	Later, Scroll, Yes, Back, Answer    string
}

type request struct {
	api.Authorization
	aside   bool
	sending bool // its decision
}

type decided struct {
	id      string
	outcome api.Authorization
	err     error
}

// A Model is the queue of requests, and the dialog for one of them.
type Model struct {
	ctx     context.Context
	options Options
	theme   *theme.Theme
	words   *words
	keys    keys.Table
	allKeys keys.Map

	queue   []*request
	settled map[string]bool
	shown   *request
	grabbed bool // the user gave it the keys although the view is occupied

	guard guard
	pane  widget.Pane
	laid  layout
}

// New returns a dialog with nothing to ask.
func New(ctx context.Context, t *theme.Theme, all keys.Map, o Options) *Model {
	return &Model{
		ctx: ctx, options: o, theme: t, words: assets.Words[words]("approve", o.Language),
		keys: all.For(keys.InApproval), allKeys: all, settled: map[string]bool{},
	}
}

// Shown reports that the dialog is on the screen.
func (m *Model) Shown() bool { return m.shown != nil }

// Focused reports that it has the keys.
func (m *Model) Focused() bool { return m.Shown() && (m.grabbed || !m.options.Occupied()) }

// Update takes the line's news, and the results of its own commands.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case wire.Up, wire.Dropped:
		// What is still pending is told again on the next link.
		m.queue = nil
		clear(m.settled)
		m.advance()
	case api.Event:
		return m.hear(msg)
	case widget.Reconfigured:
		m.keys = m.allKeys.For(keys.InApproval)
	case decided:
		if msg.err == nil {
			return m.settle(msg.outcome)
		}
		if at := m.index(msg.id); at >= 0 {
			m.queue[at].sending = false
			return widget.Warn(fmt.Sprintf(m.words.Failed, lang.Text(msg.err.Error())))
		}
	case alarm:
		if decision := m.guard.wake(time.Time(msg)); decision != "" {
			return m.send(decision)
		}
	}
	return nil
}

func (m *Model) hear(e api.Event) tea.Cmd {
	switch {
	case e.Permission == nil:
	case e.Type == api.PermissionResolved:
		return m.settle(*e.Permission)
	case e.Type == api.PermissionRequested && m.index(e.Permission.ID) < 0 && !m.settled[e.Permission.ID]:
		m.queue = append(m.queue, &request{Authorization: *e.Permission})
		if !m.Shown() {
			m.advance()
		}
	}
	return nil
}

func (m *Model) index(id string) int {
	return slices.IndexFunc(m.queue, func(r *request) bool { return r.ID == id })
}

func (m *Model) send(decision api.Decision) tea.Cmd {
	m.shown.sending = true
	id := m.shown.ID
	return func() tea.Msg {
		outcome, err := m.options.Gateway.Decide(m.ctx, id, decision)
		return decided{id, outcome, err}
	}
}

// settle says how a request ended, which need not be as this screen decided.
func (m *Model) settle(outcome api.Authorization) tea.Cmd {
	m.settled[outcome.ID] = true
	at := m.index(outcome.ID)
	if at < 0 {
		return nil
	}
	ended := m.queue[at]
	if m.queue = slices.Delete(m.queue, at, at+1); ended == m.shown {
		m.advance()
	}
	about := strings.TrimSuffix(" · "+ended.Subject, " · ")
	if verdict, ok := m.words.Outcomes[outcome.Decision]; ok {
		return widget.Inform(verdict + about)
	}
	return widget.Warn(m.words.Withdrawn + about)
}

// advance shows the oldest request that was not put aside, if there is one.
func (m *Model) advance() {
	if at := slices.IndexFunc(m.queue, func(r *request) bool { return !r.aside }); at >= 0 {
		m.show(m.queue[at])
		return
	}
	m.show(nil)
	m.grabbed = false
}

func (m *Model) show(r *request) {
	m.shown, m.pane, m.laid = r, widget.Pane{}, layout{}
	m.guard.reset()
}

// Open gives the dialog the keys, and brings back what was put aside. An id names the request to begin with.
func (m *Model) Open(id string) tea.Cmd {
	if len(m.queue) == 0 {
		return widget.Warn(m.words.None)
	}
	for _, r := range m.queue {
		r.aside = false
	}
	if at := m.index(id); at >= 0 {
		m.show(m.queue[at])
	} else if !m.Shown() {
		m.advance()
	}
	m.grabbed = true
	m.guard.invite()
	return nil
}

// PutAside hides the dialog until it is opened, or another request comes.
func (m *Model) PutAside() {
	for _, r := range m.queue {
		r.aside = true
	}
	m.advance()
}
