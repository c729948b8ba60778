package talk

import (
	"fmt"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/api"
	"qwenaudio/tui/keys"
)

// Typing reports that there is a draft, which keys that make characters belong to.
func (m *Model) Typing() bool { return !m.composer.Empty() }

// Key takes a key press other than the talk key.
func (m *Model) Key(key tea.KeyPressMsg, action keys.Action) tea.Cmd {
	if m.menuKey(action) {
		return nil
	}
	switch action {
	case keys.Send:
		if !key.IsRepeat {
			return m.send()
		}
	case keys.Stop:
		m.stop()
	case keys.Quit:
		if !m.Typing() {
			return tea.Quit
		}
		m.composer.Clear()
	case keys.Newline:
		m.composer.Newline()
	case keys.Previous:
		m.composer.Up()
	case keys.Next:
		m.composer.Down()
	case keys.PageUp:
		m.transcript.Page(-1)
	case keys.PageDown:
		m.transcript.Page(1)
	case keys.Top:
		m.transcript.Top()
	case keys.Bottom:
		m.transcript.Follow()
	case keys.Copy:
		return m.copyAnswer()
	case keys.Help:
		return request(ShowHelp{})
	default:
		m.composer.Key(key)
	}
	return nil
}

// Scroll takes the wheel.
func (m *Model) Scroll(lines int) { m.transcript.Scroll(lines) }

// Paste adds to the draft.
func (m *Model) Paste(text string) {
	if !m.composer.Paste(text) {
		m.warn(fmt.Sprintf(m.text.Talk.TooLong, api.MaxTextRunes))
	}
}

func (m *Model) send() tea.Cmd {
	if m.talkKey.Recording() {
		m.talkKey.Stop()
		m.commit()
		return nil
	}
	if word, hasMore, ok := m.command(); ok {
		return m.run(word, hasMore)
	}
	switch message := m.composer.Message(); {
	case message == "":
	case utf8.RuneCountInString(message) > api.MaxTextRunes:
		m.warn(fmt.Sprintf(m.text.Talk.TooLong, api.MaxTextRunes))
	case m.canSend():
		m.begin(m.line.Type(message, m.quiet), false)
		m.transcript.Final(m.turn, api.User, message)
		m.composer.Clear()
	}
	return nil
}

// Interrupt discards the recording or stops the answer, and reports whether there was either.
func (m *Model) Interrupt() bool {
	switch {
	case m.talkKey.Recording():
		m.discard()
		m.inform(m.text.Talk.Discarded)
	case m.turn != "" || m.sound.Playing != "":
		m.line.Interrupt(m.turn)
		m.endTurn(m.turn)
	default:
		return false
	}
	return true
}

// stop backs out by one step. It never takes the draft.
func (m *Model) stop() {
	if !m.Interrupt() {
		m.line.Silence()
		m.notice = notice{}
		m.transcript.Follow()
	}
}

func (m *Model) copyAnswer() tea.Cmd {
	answer := m.transcript.LastAnswer()
	if answer == "" {
		m.warn(m.text.Talk.NothingToCopy)
		return nil
	}
	m.inform(m.text.Talk.Copied)
	return tea.SetClipboard(answer)
}
