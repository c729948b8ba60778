// Package pages holds the two pages that only inform: help, and the key monitor.
package pages

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"qwenaudio/assets"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/widget"
)

// Close asks the root model to go back to where the user was.
type Close struct{}

// Help lists the keys and the commands.
type Help struct {
	theme    *theme.Theme
	text     *assets.Text
	keys     keys.Table
	groups   keys.Map
	titles   map[keys.Scope]string
	commands bool

	top, height int
	overflows   bool
}

// NewHelp returns the help page, at its top, for a place whose keys are those of scope.
func NewHelp(t *theme.Theme, text *assets.Text, all keys.Map, scope keys.Scope, titles map[keys.Scope]string) *Help {
	groups := all.Groups(scope)
	if scope == keys.InTalk {
		slices.Reverse(groups) // talking comes first
	}
	return &Help{theme: t, text: text, keys: all.For(scope), groups: groups, titles: titles, commands: scope == keys.InTalk}
}

// Key scrolls or closes the page.
func (h *Help) Key(_ tea.KeyPressMsg, action keys.Action) tea.Cmd {
	switch action {
	case keys.Previous:
		h.Scroll(-1)
	case keys.Next:
		h.Scroll(1)
	case keys.PageUp:
		h.Scroll(-h.height)
	case keys.PageDown:
		h.Scroll(h.height)
	case keys.Stop, keys.Help, keys.Send:
		return widget.Send(Close{})
	case keys.Quit:
		return tea.Quit
	}
	return nil
}

// Scroll takes the wheel.
func (h *Help) Scroll(lines int) { h.top += lines }

// Body returns the lines in view.
func (h *Help) Body(width, height int) []string {
	t, text := h.theme, &h.text.Pages
	column := min(max(width-50, 15), 34)
	var lines []string
	row := func(words []string, about string) {
		left := theme.Wrap(t.Accent, strings.Join(words, "  "), column-1)
		right := theme.Wrap(lipgloss.NewStyle(), about, width-column-3)
		rows := max(len(left), len(right))
		left, right = theme.Fill(left, rows), theme.Fill(right, rows)
		for i := range rows {
			lines = append(lines, "  "+theme.Pad(left[i], column)+right[i])
		}
	}
	for _, group := range h.groups {
		lines = append(lines, t.Dot(t.Strong.Render(text.Keys), h.titles[group.Scope]))
		for _, binding := range group.Bindings {
			row(binding.Keys, h.text.Actions[string(binding.Action)])
		}
		lines = append(lines, "")
	}
	if h.commands {
		lines = append(lines, theme.Hang("  ", theme.Wrap(t.Muted, text.Typing, width-4))...)
		lines = append(lines, "", t.Strong.Render(text.Commands))
		for _, command := range keys.Commands() {
			row(command.Words(), h.text.Commands[command.Name])
		}
	}
	h.height, h.overflows = height, len(lines) > height
	h.top = max(min(h.top, len(lines)-height), 0)
	return theme.Hang(" ", lines[h.top:])
}

// Hints returns the keys that work now.
func (h *Help) Hints() []keys.Hint {
	hints := []keys.Hint{h.keys.Hint(keys.Stop, false, h.text.Footer.Back)}
	if h.overflows {
		hints = append(hints, h.keys.Arrows(h.text.Footer.Scroll))
	}
	return hints
}
