package tui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/assets"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/pages"
	"qwenaudio/tui/ptt"
	"qwenaudio/tui/setup"
	"qwenaudio/tui/talk"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/wire"
)

const wheelLines = 3

// A page fills the space between the header and the state line, and takes the keys while it does.
type page interface {
	Key(tea.KeyPressMsg, keys.Action) tea.Cmd
	Body(width, height int) []string
	Hints() []keys.Hint
}

type scroller interface{ Scroll(lines int) }

// The root model routes messages to the pages, and frames the one that is shown.
type root struct {
	ctx     context.Context
	options Options
	theme   *theme.Theme
	text    *assets.Text
	keys    keys.Table
	line    *wire.Line

	talk *talk.Model
	page page // talk, or one over it

	width, height int
	lastKey       time.Time
}

func newRoot(ctx context.Context, o Options) (*root, error) {
	table, err := keys.Parse(o.Keys)
	if err != nil {
		return nil, err
	}
	mode, err := ptt.ParseMode(o.TalkMode)
	if err != nil {
		return nil, err
	}
	text, err := assets.TextFor(o.Language)
	if err != nil {
		return nil, err
	}
	m := &root{ctx: ctx, options: o, theme: theme.New(), text: text, keys: table, line: wire.New(ctx, o.Dial, o.Hello, o.Devices)}
	m.talk = talk.New(m.theme, text, table, talk.Options{
		Line: m.line, SessionID: o.SessionID, NewSessionID: o.NewSessionID, Mode: mode, Hello: o.Hello, LocalModels: o.Models != nil,
	})
	m.page = m.talk
	return m, nil
}

func (m *root) close() {
	m.talk.Pause()
	m.line.Close()
	if screen, ok := m.page.(*setup.Model); ok {
		screen.Close()
	}
}

func (m *root) Init() tea.Cmd { return tea.Batch(m.talk.Init(), tea.RequestBackgroundColor) }

func (m *root) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if monitor, ok := m.page.(*pages.Monitor); ok {
		monitor.Observe(msg)
	}
	cmd := m.route(msg)
	return m, tea.Batch(cmd, m.talk.Schedule())
}

func (m *root) route(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		return m.key(msg)
	case tea.PasteMsg:
		if m.page == m.talk {
			m.talk.Paste(msg.Content)
		}
	case tea.MouseWheelMsg:
		m.wheel(msg.Button)
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
		m.talk.Resize(m.innerWidth(), m.height)
	case tea.BackgroundColorMsg:
		m.theme.Set(msg.IsDark())
	case suspendMsg:
		return m.suspend()
	case talk.ShowHelp:
		m.page = pages.NewHelp(m.theme, m.text, m.keys)
	case talk.ShowKeys:
		m.page = pages.NewMonitor(m.theme, m.text, m.keys)
	case talk.ShowModels:
		return m.showModels(msg.Asked)
	case pages.Close:
		m.page = m.talk
	case setup.Done:
		m.useModels(msg)
	default:
		if screen, ok := m.page.(*setup.Model); ok {
			return tea.Batch(m.talk.Update(msg), screen.Update(msg))
		}
		return m.talk.Update(msg)
	}
	return nil
}

func (m *root) key(key tea.KeyPressMsg) tea.Cmd {
	m.lastKey = time.Now()
	action := m.keys.Match(key.Key(), m.page == m.talk && m.talk.Typing())
	if _, monitoring := m.page.(*pages.Monitor); !monitoring {
		if cmd, talked := m.talk.TalkKey(key.Key(), m.talkAction(key.Key(), action)); talked {
			if _, helping := m.page.(*pages.Help); helping {
				m.page = m.talk
			}
			return cmd
		}
	}
	switch {
	case action == keys.Suspend:
		return m.suspend()
	case action == keys.Stop && m.page != m.talk && m.talk.Interrupt():
		return nil
	}
	return m.page.Key(key, action)
}

// talkAction is a key's action as far as talking goes: away from the Talk view, only a control key talks.
func (m *root) talkAction(key tea.Key, action keys.Action) keys.Action {
	if m.page != m.talk {
		return m.keys.Match(key, true)
	}
	return action
}

func (m *root) wheel(button tea.MouseButton) {
	page, ok := m.page.(scroller)
	switch {
	case ok && button == tea.MouseWheelUp:
		page.Scroll(-wheelLines)
	case ok && button == tea.MouseWheelDown:
		page.Scroll(wheelLines)
	}
}

func (m *root) suspend() tea.Cmd {
	m.talk.Pause()
	return tea.Exec(suspension{}, nil)
}

func (m *root) showModels(asked bool) tea.Cmd {
	if _, shown := m.page.(*setup.Model); shown {
		return nil
	}
	o := setup.Options{Store: m.options.Models, Choice: m.options.Choice, Prompt: m.options.Prompt, Asked: asked, LastKey: m.lastKey}
	screen := setup.New(m.ctx, m.theme, m.text, m.keys, o)
	m.page = screen
	return screen.Init()
}

func (m *root) useModels(done setup.Done) {
	m.page = m.talk
	if done.Set == "" {
		return
	}
	m.options.Choice.Set = done.Set
	m.talk.UseLocal(m.options.UseSet(done.Set))
	for _, note := range done.Notes {
		m.talk.Note(note)
	}
}
