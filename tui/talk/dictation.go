package talk

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
)

// A dictation is our last recording whose words are for the draft.
type dictation struct {
	turn  string
	heard string // so far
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
		m.composer.Insert(plain.Line(e.Content))
		if e.TurnID == m.turn {
			m.talkKey.Stop()
			m.line.Discard()
		}
		m.endTurn(e.TurnID)
	}
	return e.Type == api.TurnStarted || e.Type == api.TranscriptDelta || e.Type == api.TranscriptFinal
}
