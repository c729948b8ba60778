package talk

import (
	tea "charm.land/bubbletea/v2"

	"qwenaudio/tui/keys"
)

// Scope names the keys that work now.
func (m *Model) Scope() keys.Scope { return pick(m.browser != nil, keys.InSources, keys.InTalk) }

// browse gives the keys to the sources of the answer in view, or else of the last that has any.
func (m *Model) browse() {
	turn := m.transcript.CitedInView()
	if len(m.transcript.Sources(turn).All) == 0 {
		turn = m.transcript.ShowCited("", false)
	}
	if m.browseTurn(turn); m.browser == nil {
		m.warn(m.text.Sources.None)
	}
}

func (m *Model) browseTurn(turn string) {
	if turn != "" {
		m.browser, m.browsed, m.notice = m.pen.Browse(m.transcript.Sources(turn)), turn, notice{}
	}
}

func (m *Model) browseKey(key tea.KeyPressMsg, action keys.Action) tea.Cmd {
	switch listing := !m.browser.Previewing(); {
	case action == keys.Stop && m.Interrupt():
	case action == keys.Stop && listing, action == keys.Quit, m.keys.Match(key.Key(), false) == keys.ShowSources:
		m.browser = nil
	case listing && (action == keys.Left || action == keys.Right):
		m.browseTurn(m.transcript.ShowCited(m.browsed, action == keys.Right))
	default:
		return m.browser.Key(action)
	}
	return nil
}

func (m *Model) browseHints() []keys.Hint {
	table := m.allKeys.For(keys.InSources)
	sideways := table.Sideways(m.text.Sources.OtherAnswer)
	if m.browser.Previewing() {
		sideways.Label = m.text.Sources.OtherSource
	}
	return append(m.browser.Hints(table, &m.text.Footer), sideways)
}
