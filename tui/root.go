package tui

import (
	"context"
	"maps"
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/assets"
	"qwenaudio/internal/api"
	"qwenaudio/tui/approve"
	"qwenaudio/tui/firstrun"
	"qwenaudio/tui/history"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/pages"
	"qwenaudio/tui/ptt"
	"qwenaudio/tui/remote"
	"qwenaudio/tui/settings"
	"qwenaudio/tui/setup"
	"qwenaudio/tui/talk"
	"qwenaudio/tui/tasks"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/widget"
	"qwenaudio/tui/wire"
)

const noticeTime = 4 * time.Second

// noticeOver carries the count of notices when the one that it ends was shown.
type noticeOver int

// The root model routes messages to the pages, and frames the one that is shown.
type root struct {
	ctx     context.Context
	options Options
	theme   *theme.Theme
	text    *assets.Text
	words   *words
	keys    keys.Map
	line    *wire.Line

	talk     *talk.Model
	tasks    *tasks.Model
	dialog   *approve.Model
	stored   *history.Model
	settings *settings.Model
	opener   page // the place that stored was opened from
	places   []place
	place    page // the one that the user is in
	page     page // that, or one over it

	notice  widget.Notice
	notices int

	drawn     tea.View
	unchanged bool // since drawn

	width, height int
	lastKey       time.Time
	usedAt        time.Time // its start, or the last key, paste or focus
	arriving      bool      // the key that changed the view may still be down
	echoes        bool      // the terminal may send its release as a press
	env           tea.EnvMsg
	restarting    bool
	pickedSet     string // in the models screen, in place of the settings' own
}

func newRoot(ctx context.Context, o Options) (*root, error) {
	all, err := keys.Parse(o.Keys)
	if err != nil {
		return nil, err
	}
	mode, err := ptt.ParseMode(o.TalkMode)
	if err != nil {
		return nil, err
	}
	text := assets.TextFor(o.Language)
	m := &root{ctx: ctx, options: o, theme: theme.New(), text: text, keys: all, line: wire.New(ctx, o.Dial, o.Hello, o.Devices)}
	m.words = assets.Words[words]("frame", o.Language)
	maps.Copy(text.Actions, m.words.Actions)
	m.talk = talk.New(m.theme, text, all, talk.Options{
		Context: ctx, Gateway: o.Gateway, Language: o.Language,
		Line: m.line, SessionID: o.SessionID, NewSessionID: o.NewSessionID, Mode: mode, Hello: o.Hello, LocalModels: !o.remote(),
		Report: func(call remote.Call, report remote.Report, open bool) { o.Hotkeys.Report(call, report, open) },
	})
	m.talk.UseAudioMode(o.AudioMode)
	m.place, m.page, m.usedAt = m.talk, m.talk, time.Now()
	m.mount()
	m.welcome(mode)
	return m, nil
}

func (m *root) close() {
	m.talk.Pause()
	m.line.Close()
	if screen, ok := m.page.(*setup.Model); ok {
		screen.Close()
	}
}

func (m *root) Init() tea.Cmd {
	cmds := []tea.Cmd{m.talk.Init(), tea.RequestBackgroundColor}
	if flow := m.firstRun(); flow != nil {
		cmds = append(cmds, flow.Init())
	}
	return tea.Batch(cmds...)
}

func (m *root) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if monitor, ok := m.page.(*pages.Monitor); ok {
		monitor.Observe(msg)
	}
	held := m.holdsTalkKey(msg)
	cmd := m.route(msg)
	m.talk.Overhear(m.firstRun() == nil)
	m.unchanged = held && m.holdsTalkKey(msg)
	return m, tea.Batch(cmd, m.talk.Schedule(), m.tasks.Schedule(), m.dialog.Schedule())
}

func (m *root) route(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		return m.key(msg)
	case tea.PasteMsg:
		m.paste(msg.Content)
	case tea.MouseWheelMsg:
		m.wheel(msg.Button)
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
		m.talk.Resize(m.innerWidth(), m.height)
		return m.tell(msg)
	case tea.BackgroundColorMsg:
		m.theme.Set(msg.IsDark())
		return m.tell(msg)
	case tea.EnvMsg:
		m.env = msg
	case tea.FocusMsg:
		m.used()
		m.dialog.Disarm()
	case tea.KeyboardEnhancementsMsg:
		m.echoes = msg.SupportsEventTypes() && !msg.SupportsAllKeysAsEscapeCodes()
		return m.spread(msg)
	case arrived:
		m.arriving = m.arriving && !m.lastKey.Equal(time.Time(msg))
	case remote.Query:
		if m.firstRun() == nil { // that has the microphone
			msg <- m.talk.Standing(m.usedAt)
		}
	case tasks.ShowRequest:
		return m.dialog.Open(msg.ID)
	case suspendMsg:
		return m.suspend()
	case talk.ShowHelp:
		m.showHelp()
	case talk.ShowKeys:
		m.page = pages.NewMonitor(m.theme, m.text, m.keys.For(keys.InTalk))
	case talk.ShowModels:
		return m.showModels(msg.Asked)
	case pages.Close:
		m.page = m.place
	case history.Open:
		m.opener = m.place
		return m.show(m.stored)
	case history.Close:
		return m.show(m.opener)
	case history.Resume:
		return tea.Batch(m.talk.Resume(msg.ID), m.show(m.talk))
	case widget.Back:
		return m.show(m.talk)
	case widget.Notice:
		return m.announce(msg)
	case noticeOver:
		if int(msg) == m.notices {
			m.notice = widget.Notice{}
		}
	case setup.Done:
		m.useModels(msg)
	default:
		return m.routeSettings(msg)
	}
	return nil
}

// spread delivers a message that is not the root model's own.
func (m *root) spread(msg tea.Msg) tea.Cmd {
	cmds := []tea.Cmd{m.talk.Update(msg)}
	switch screen := m.page.(type) {
	case *setup.Model:
		cmds = append(cmds, screen.Update(msg))
	case *firstrun.Model:
		cmds = append(cmds, screen.Update(msg))
	}
	news, ok := msg.(wire.News)
	if !ok {
		news = wire.News{msg}
	}
	for _, item := range news {
		cmds = append(cmds, m.tell(item))
		if event, ok := item.(api.Event); ok && event.Type == api.Notification {
			cmds = append(cmds, tea.Raw(notification(m.env, event.Message)))
		}
	}
	return tea.Batch(cmds...)
}

func (m *root) announce(notice widget.Notice) tea.Cmd {
	m.notice, m.notices = notice, m.notices+1
	over := noticeOver(m.notices)
	return tea.Tick(noticeTime, func(time.Time) tea.Msg { return over })
}

func (m *root) showHelp() {
	m.page = pages.NewHelp(m.theme, m.text, m.keys, scopeOf(m.place), m.words.Scopes)
}

func (m *root) showModels(asked bool) tea.Cmd {
	// Someone who is choosing settings may be about to choose a voice that needs none.
	if _, shown := m.page.(*setup.Model); shown || m.firstRun() != nil || m.page == m.settings {
		return nil
	}
	o := setup.Options{Store: m.options.Models, Choice: m.options.Choice, Prompt: m.options.Prompt, Asked: asked, LastKey: m.lastKey}
	screen := setup.New(m.ctx, m.theme, m.text, m.keys.For(keys.InQuestion), o)
	m.page = screen
	return screen.Init()
}

func (m *root) useModels(done setup.Done) {
	m.page = m.place
	if done.Set == "" {
		return
	}
	m.options.Choice.Set, m.pickedSet = done.Set, done.Set
	m.talk.UseLocal(m.options.UseSet(done.Set))
	for _, note := range done.Notes {
		m.talk.Note(note)
	}
}
