package talk

import (
	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/api"
)

// Session is the id of the conversation on screen.
func (m *Model) Session() string { return m.session }

// Resume leaves this conversation for a stored one.
func (m *Model) Resume(sessionID string) tea.Cmd {
	if sessionID == m.session {
		return nil
	}
	m.Interrupt()
	m.transcript.Clear()
	clear(m.open)
	m.session, m.link, m.wasLost, m.failed, m.wasReady = sessionID, connecting, false, false, false
	return m.line.Open(sessionID)
}

func (m *Model) startOver() tea.Cmd {
	m.Interrupt()
	m.line.Tell(api.ConversationEnd)
	cmd := m.Resume(m.options.NewSessionID())
	m.inform(m.text.Talk.NewConversation)
	return cmd
}
