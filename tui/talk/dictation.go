package talk

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/remote"
)

// A dictation is our last recording whose words are for the draft, or for a pane.
type dictation struct {
	turn    string
	heard   string // so far
	problem string // why it failed
}

// Dictating lasts from the key's press until the words have come.
func (m *Model) Dictating() bool { return m.turn != "" && m.turn == m.dictation.turn }

func (m *Model) heardSoFar() string { return pick(m.Dictating(), plain.Line(m.dictation.heard), "") }

// latch begins a recording that no key holds.
func (m *Model) latch(dictates bool) tea.Cmd {
	m.recording.dictates = dictates
	return m.obey(m.talkKey.Latch(time.Now()))
}

// followDictation takes the events that carry dictated words, which are no part of the conversation.
func (m *Model) followDictation(e api.Event) (taken bool) {
	switch {
	case !e.Dictate:
		return false
	case e.Type == api.TranscriptDelta && e.TurnID == m.dictation.turn:
		m.dictation.heard = pick(e.Replace, "", m.dictation.heard) + e.Content
	case e.Type == api.TranscriptFinal && m.open[e.TurnID]:
		m.takeWords(e.TurnID, plain.Line(e.Content))
	case e.Type == api.Error && e.TurnID == m.dictation.turn:
		m.dictation.problem = e.Message
	}
	return e.Type == api.TurnStarted || e.Type == api.TranscriptDelta || e.Type == api.TranscriptFinal
}

func (m *Model) takeWords(turn, words string) {
	if turn == m.turn { // a voice may end it before we do
		m.talkKey.Stop()
		m.line.Discard()
	}
	m.followHotkey()
	if !m.settleDictation(turn, remote.Report{State: remote.Typed, Dictated: true, Text: words}) {
		m.composer.Insert(words)
	}
	m.endTurn(turn)
}
