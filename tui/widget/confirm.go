package widget

import (
	tea "charm.land/bubbletea/v2"

	"qwenaudio/assets"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
)

// A Confirm asks before something is done that cannot be taken back. While it is open, its view's scope is keys.InQuestion.
type Confirm struct {
	Question string
	Do       tea.Cmd
}

// Key returns the question, or nil once it is answered, and Do for a yes.
func (c *Confirm) Key(action keys.Action) (*Confirm, tea.Cmd) {
	switch action {
	case keys.Yes:
		return nil, c.Do
	case keys.No, keys.Stop:
		return nil, nil
	}
	return c, nil
}

// View returns the question.
func (c *Confirm) View(t *theme.Theme, width int) []string {
	return theme.Hang(t.Warning.Bold(true).Render(" ? "), theme.Wrap(t.Strong, plain.Line(c.Question), width-4))
}

// Hints returns the two answers.
func (*Confirm) Hints(all keys.Map, text *assets.FooterText) []keys.Hint {
	table := all.For(keys.InQuestion)
	return []keys.Hint{table.Hint(keys.Yes, false, text.Yes), table.Hint(keys.No, false, text.No)}
}
