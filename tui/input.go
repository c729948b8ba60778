package tui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/tui/keys"
	"qwenaudio/tui/pages"
	"qwenaudio/tui/widget"
)

const (
	wheelLines = 3
	// keyStroke is longer than a key stays down when it is tapped.
	keyStroke = 500 * time.Millisecond
)

// arrived carries the time of the key that changed the view.
type arrived time.Time

// anyKeyTalks is false where characters are text or commands, and so only a control key talks.
func (m *root) anyKeyTalks() bool {
	return !m.dialog.Choosing() && (m.page == m.talk && !m.typing() || m.dialog.Armed())
}

// used notes that the user is here.
func (m *root) used() {
	m.usedAt = time.Now()
	m.talk.Present()
}

func (m *root) key(key tea.KeyPressMsg) tea.Cmd {
	if m.arriving && m.echoes && key.Code == tea.KeyTab {
		return nil
	}
	m.lastKey, m.notice, m.arriving = time.Now(), widget.Notice{}, false
	m.used()
	everywhere := m.keys.For(keys.Everywhere)
	if _, monitoring := m.page.(*pages.Monitor); !monitoring && m.firstRun() == nil || m.dialog.Shown() {
		action := everywhere.Match(key.Key(), !m.anyKeyTalks())
		if m.page == m.talk && !m.dialog.Choosing() && m.keys.For(keys.InTalk).Match(key.Key(), m.typing()) == keys.Dictate {
			action = keys.Dictate
			m.dialog.Yield()
		}
		if cmd, talked := m.talk.TalkKey(key.Key(), action); talked {
			m.dialog.Disarm()
			if _, helping := m.page.(*pages.Help); helping {
				m.page = m.place
			}
			return cmd
		}
	}
	switch action := everywhere.Match(key.Key(), m.typing()); {
	case action == keys.Suspend:
		return m.suspend()
	case action == keys.Requests:
		return m.dialog.Open("")
	case action == keys.Stop && (m.page != m.talk || m.dialog.Shown()) && !m.dialog.Choosing() && m.talk.Interrupt():
		return nil
	case m.dialog.Shown():
		return m.dialogKey(key, action)
	}
	return m.pageKey(key)
}

// dialogKey lets typing through the dialog. It stops keys that would be commands to a view that the user cannot attend to.
func (m *root) dialogKey(key tea.KeyPressMsg, action keys.Action) tea.Cmd {
	meant := !m.dialog.Focused() || slices.Contains([]keys.Action{keys.Quit, keys.NextView, keys.PreviousView, keys.Help}, action)
	var cmds []tea.Cmd
	for _, passed := range m.dialog.Key(key) {
		if m.page == m.talk || m.typing() || meant && passed == key {
			cmds = append(cmds, m.pageKey(passed))
		}
	}
	return tea.Batch(cmds...)
}

// pageKey does what is the same in every place, and leaves the rest to the page.
func (m *root) pageKey(key tea.KeyPressMsg) tea.Cmd {
	action := m.keys.For(scopeOf(m.page)).Match(key.Key(), m.typing())
	switch {
	case m.page != m.place, m.typing() && m.page != m.talk:
	case action == keys.NextView:
		return m.turnTab(1)
	case action == keys.PreviousView:
		return m.turnTab(-1)
	case action == keys.Help:
		m.showHelp()
		return nil
	case action == keys.Quit && m.page != m.talk:
		return tea.Quit
	}
	return m.page.Key(key, action)
}

// turnTab changes the view. Asked for releases alone, as by the conversation, some kitty versions send Tab's as another Tab.
// So that mode is left until the key is up, and a Tab that comes before the terminal has confirmed it is dropped.
func (m *root) turnTab(steps int) tea.Cmd {
	m.arriving = true
	over := arrived(m.lastKey)
	return tea.Batch(m.show(m.tabAfter(steps).page), tea.Tick(keyStroke, func(time.Time) tea.Msg { return over }))
}

func (m *root) paste(text string) {
	m.used()
	m.dialog.Yield()
	if p, ok := m.page.(interface{ Paste(string) }); ok {
		p.Paste(text)
	}
}

func (m *root) wheel(button tea.MouseButton) {
	m.used()
	page, ok := m.page.(scroller)
	if m.dialog.Shown() {
		page, ok = m.dialog, true
	}
	switch {
	case ok && button == tea.MouseWheelUp:
		page.Scroll(-wheelLines)
	case ok && button == tea.MouseWheelDown:
		page.Scroll(wheelLines)
	}
}
