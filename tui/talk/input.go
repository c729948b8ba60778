package talk

import (
	"fmt"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/api"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/widget"
)

// Typing reports that there is a draft, which keys that make characters belong to.
func (m *Model) Typing() bool { return !m.composer.Empty() && m.browser == nil }

// Key takes a key press other than the talk key.
func (m *Model) Key(key tea.KeyPressMsg, action keys.Action) tea.Cmd {
	if m.browser != nil {
		return m.browseKey(key, action)
	}
	if m.menuKey(action) {
		return nil
	}
	switch action {
	case keys.Send:
		if !key.IsRepeat {
			return m.send()
		}
	case keys.Retry:
		m.retry()
	case keys.Complete:
		return m.findPaths()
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
	case keys.HandsFree:
		if !key.IsRepeat {
			m.switchHandsFree()
		}
	case keys.ShowSources:
		m.browse()
	case keys.CancelNew, keys.RunNow:
		if !key.IsRepeat {
			return m.actOnTask(action)
		}
	case keys.Help:
		return widget.Send(ShowHelp{})
	default:
		m.composer.Key(key)
	}
	return nil
}

// Scroll takes the wheel.
func (m *Model) Scroll(lines int) {
	if m.browser != nil {
		m.browser.Scroll(lines)
	} else {
		m.transcript.Scroll(lines)
	}
}

// Paste adds to the draft. Paths of files become mentions.
func (m *Model) Paste(text string) {
	m.browser = nil
	if !m.pastePaths(text) && !m.composer.Paste(text) {
		m.warn(fmt.Sprintf(m.text.Talk.TooLong, api.MaxTextRunes))
	}
}

func (m *Model) send() tea.Cmd {
	// If this key ended a dictation, its repeat would send words that nobody has read.
	if m.Dictating() {
		m.warn(pick(m.talkKey.Recording(), fmt.Sprintf(m.words.EndFirst, m.keys.Key(keys.Dictate, true)), m.words.WordsDue))
		return nil
	}
	if m.talkKey.Recording() {
		m.talkKey.Stop()
		m.commit()
		return nil
	}
	if words, ok := m.command(); ok {
		return m.run(words[0], words[1:])
	}
	switch message := m.composer.Message(); {
	case message == "", m.reading:
	case utf8.RuneCountInString(message) > api.MaxTextRunes:
		m.warn(fmt.Sprintf(m.text.Talk.TooLong, api.MaxTextRunes))
	case !m.typesOnly() && !m.canSend():
	case m.mayNameFiles():
		m.reading = true
		return m.readFiles("")
	default:
		m.ask(message, nil)
		m.composer.Clear()
	}
	return nil
}

func (m *Model) ask(message string, files []api.Part) {
	m.begin(m.line.Type(message, files, m.quiet))
	m.transcript.Final(m.turn, api.User, message)
	m.transcript.Attach(m.turn, namesOf(files))
}

func (m *Model) canRetry() bool { return m.failed && m.turn == "" && m.obstacle() == "" }

func (m *Model) retry() {
	if !m.canRetry() {
		return
	}
	m.begin(m.line.AskAgain(m.quiet))
	if m.spoken.turn == m.started {
		m.spoken.turn = m.turn
	}
}

// Interrupt discards the recording or stops the answer, and reports whether there was either.
func (m *Model) Interrupt() bool {
	switch {
	case m.talkKey.Recording():
		m.discard()
		m.inform(m.text.Talk.Discarded)
	case m.busy():
		m.line.Interrupt(m.turn)
		m.endTurn(m.turn)
	default:
		return false
	}
	return true
}

// stop backs out by one step. It never takes the draft.
func (m *Model) stop() {
	switch {
	case m.Interrupt():
	case m.canUndo() && m.transcript.Following():
		m.switchTo(m.before)
	default:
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
