package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/tui/keys"
	"qwenaudio/tui/pages"
	"qwenaudio/tui/widget"
)

const wheelLines = 3

func (m *root) key(key tea.KeyPressMsg) tea.Cmd {
	m.lastKey, m.notice = time.Now(), widget.Notice{}
	table := m.keys.For(scopeOf(m.page))
	action := table.Match(key.Key(), m.typing())
	if _, monitoring := m.page.(*pages.Monitor); !monitoring {
		// Away from the conversation, only a control key talks.
		if cmd, talked := m.talk.TalkKey(key.Key(), table.Match(key.Key(), m.page != m.talk || m.typing())); talked {
			if _, helping := m.page.(*pages.Help); helping {
				m.page = m.place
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
	return m.pageKey(key, action)
}

// pageKey does what is the same in every place, and leaves the rest to the page.
func (m *root) pageKey(key tea.KeyPressMsg, action keys.Action) tea.Cmd {
	switch {
	case m.page != m.place, m.typing() && m.page != m.talk:
	case action == keys.NextView:
		return m.show(m.tabAfter(1).page)
	case action == keys.PreviousView:
		return m.show(m.tabAfter(-1).page)
	case action == keys.Help:
		m.showHelp()
		return nil
	case action == keys.Quit && m.page != m.talk:
		return tea.Quit
	}
	return m.page.Key(key, action)
}

func (m *root) paste(text string) {
	if p, ok := m.page.(interface{ Paste(string) }); ok {
		p.Paste(text)
	}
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
