package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"qwenaudio/internal/plain"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
)

// roomyWidth is the least at which the header has room for the program's name and the agent's.
const roomyWidth = 76

// header drops details as the window narrows, the directory first and the permission mode never.
// In a low window a rule does the blank line's job.
func (m *root) header(width int) []string {
	t, left := m.theme, m.tabLine()
	mode, shortMode := m.tasks.Mode()
	if width >= roomyWidth {
		left = t.Accent.Bold(true).Render(name) + "   " + left
	} else {
		mode = shortMode
	}
	room := width - ansi.StringWidth(left) - 1
	rest := room - 1
	if mode != "" {
		rest -= ansi.StringWidth(mode) + len(" . ")
	}
	place := t.Muted.Render(plain.Line(m.options.Directory))
	parts := append(m.talk.Voice(), place)
	if m.options.remote() { // that it is another machine matters most
		parts = append([]string{place}, m.talk.Voice()...)
	}
	details := t.Dot(t.Fit(rest, parts...), mode)
	if m.height >= roomyHeight {
		return []string{" " + theme.Spread(left, details, width), ""}
	}
	rule := t.Faint.Render(strings.Repeat("─", max(room-ansi.StringWidth(details)-1, 0)))
	return []string{" " + theme.Spread(left+" "+rule, details, width)}
}

func (m *root) tabLine() string {
	var tabs []string
	for _, tab := range m.tabs() {
		label := m.theme.Muted.Render(tab.name)
		if tab.page == m.place {
			label = m.theme.Strong.Underline(true).Render(tab.name)
		}
		if v, ok := tab.page.(view); ok {
			label = strings.TrimSpace(label + " " + v.Badge())
		}
		tabs = append(tabs, label)
	}
	return strings.Join(tabs, "  ")
}

// footer is a passing notice or the keys that work now, after any reminder of requests that were put aside.
func (m *root) footer(width int) string {
	t, reminder := m.theme, m.dialog.Reminder()
	switch {
	case m.notice.Warning:
		return theme.Clip(t.Dot(reminder, t.Warning.Render(m.notice.Text)), width)
	case m.notice.Text != "":
		return theme.Clip(t.Dot(reminder, t.Good.Render(m.notice.Text)), width)
	case m.talk.Notice() != "" && (m.page == m.talk || m.dialog.Shown()):
		return theme.Clip(t.Dot(reminder, m.talk.Notice()), width)
	case m.dialog.Focused():
		return t.Fit(width, m.label(m.dialog.Hints()...)...)
	}
	hints, table := m.page.Hints(), m.keys.For(keys.Everywhere)
	if m.page != m.place || m.occupied() {
		return t.Fit(width, append([]string{reminder}, m.label(hints...)...)...)
	}
	// The ways to everything else stay when the other hints run out of room.
	ways := []keys.Hint{table.Hint(keys.NextView, false, m.tabAfter(1).name), table.Hint(keys.Help, false, m.text.Footer.Help)}
	if width < roomyWidth && m.page != m.talk {
		ways = ways[1:]
	}
	hints = slices.DeleteFunc(hints, func(hint keys.Hint) bool { return slices.Contains(ways, hint) })
	right := t.Dot(m.label(ways...)...)
	return theme.Spread(t.Fit(width-ansi.StringWidth(right)-2, append([]string{reminder}, m.label(hints...)...)...), right, width)
}

func (m *root) label(hints ...keys.Hint) (labels []string) {
	for _, hint := range hints {
		if hint.Key != "" {
			labels = append(labels, hint.Key+" "+m.theme.Muted.Render(hint.Label))
		}
	}
	return labels
}
