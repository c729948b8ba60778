package widget

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/theme"
)

// A Dock is what a view has at its foot: a question, an input, and why the last request was refused. Each may be empty.
type Dock struct {
	Lines   []string
	Input   *Input
	Refusal string
}

// Under stacks the dock under what draw makes of the height that is left, and returns the input's cursor.
func (d Dock) Under(t *theme.Theme, width, height int, draw func(height int) []string) (lines []string, cursor *tea.Cursor) {
	below := d.Lines
	if d.Input != nil {
		var line string
		line, cursor = d.Input.View(width - 1)
		below = []string{" " + line}
	}
	if d.Refusal != "" {
		below = slices.Concat(below, theme.Marked(t.Danger, " ✕ ", lang.Text(plain.Text(d.Refusal)), width-1))
	}
	room := max(height-len(below), 0)
	if cursor != nil {
		cursor.X, cursor.Y = cursor.X+1, room
	}
	if room > 2 {
		lines = draw(room)
	}
	return append(theme.Fill(lines, room), below...), cursor
}
