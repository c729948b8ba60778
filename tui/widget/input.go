package widget

import (
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"qwenaudio/internal/plain"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
)

// lineBreak stands for a line feed, so that text of several lines survives being edited in one.
const lineBreak = "⏎"

// An Input is one line of text to edit, with the composer's keys.
type Input struct {
	// Secret shows a dot for each character.
	Secret bool

	theme              *theme.Theme
	label, placeholder string
	field              textinput.Model
}

// NewInput returns an empty Input.
func NewInput(t *theme.Theme, label, placeholder string) *Input {
	field := textinput.New()
	field.KeyMap.Paste.Unbind() // it runs a clipboard program
	field.SetVirtualCursor(false)
	field.Focus()
	return &Input{theme: t, label: label, placeholder: placeholder, field: field}
}

// Value returns the text.
func (in *Input) Value() string { return strings.ReplaceAll(in.field.Value(), lineBreak, "\n") }

// Set replaces the text.
func (in *Input) Set(text string) {
	in.field.Reset()
	in.Paste(text)
}

// Key edits the text.
func (in *Input) Key(key tea.KeyPressMsg) {
	key.Text = plain.Text(key.Text)
	in.field, _ = in.field.Update(key)
}

// Paste inserts text at the cursor.
func (in *Input) Paste(text string) {
	text = strings.ReplaceAll(plain.Text(plain.Decode([]byte(text))), "\n", lineBreak)
	in.field, _ = in.field.Update(tea.PasteMsg{Content: text})
}

// View returns the line, and the real cursor within it, which an input method's window follows.
func (in *Input) View(width int) (string, *tea.Cursor) {
	label := in.theme.Accent.Render(strings.TrimSpace(theme.Clip(in.label, width/2)+" ❯") + " ")
	room := max(width-ansi.StringWidth(label), 1)
	// The field's own view counts characters, not cells, and so misplaces the cursor in Chinese.
	value, at := []rune(in.field.Value()), in.field.Position()
	if in.Secret {
		value = []rune(strings.Repeat("•", len(value)))
	}
	before := string(value[max(at-room, 0):at])
	for ansi.StringWidth(before) >= room {
		before = string([]rune(before)[1:])
	}
	text := before + string(value[at:min(at+room, len(value))])
	if len(value) == 0 {
		text = in.theme.Muted.Render(in.placeholder)
	}
	cursor := tea.NewCursor(ansi.StringWidth(label+before), 0)
	cursor.Shape = tea.CursorBar
	return label + ansi.Truncate(text, room, ""), cursor
}

// FilterKey takes a key while the input narrows a list, and returns the input, or nil once it has closed.
func (in *Input) FilterKey(key tea.KeyPressMsg, action keys.Action, filter func(query string), move func(keys.Action) bool) *Input {
	switch action {
	case keys.Stop, keys.Quit:
		filter("")
		return nil
	case keys.Send:
		return nil
	case keys.Previous, keys.Next, keys.PageUp, keys.PageDown:
		move(action)
	default:
		in.Key(key)
		filter(in.Value())
	}
	return in
}
