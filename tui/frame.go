package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"qwenaudio/internal/plain"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/pages"
	"qwenaudio/tui/theme"
)

const (
	name = "qwenaudio"
	// roomyHeight is the least at which blank lines set every page off from the header and the state line.
	roomyHeight = 20
)

// innerWidth leaves a column free on each side.
func (m *root) innerWidth() int { return max(m.width-2, 1) }

// View stacks the header, the page, the state line, the composer and the footer.
func (m *root) View() tea.View {
	view := tea.View{AltScreen: true, ReportFocus: true, MouseMode: tea.MouseModeCellMotion, WindowTitle: name}
	width, talking := m.innerWidth(), m.page == m.talk
	view.KeyboardEnhancements = m.talk.Keyboard(talking)
	talkKey := m.keys.For(keys.Everywhere).Key(keys.Talk, !talking || m.talk.Typing())
	if monitor, ok := m.page.(*pages.Monitor); ok {
		view.KeyboardEnhancements, talkKey = monitor.Keyboard(), ""
	}
	if m.height == 0 {
		return view
	}

	var gap, composer []string
	if talking || m.height >= roomyHeight {
		gap = []string{""}
	}
	if talking {
		composer, view.Cursor = m.talk.Composer()
	}
	above := m.header(width - 2)
	below := slices.Concat(gap, []string{" " + m.talk.StateLine(width-2, talkKey)}, composer)
	height := max(m.height-len(above)-len(below)-1, 0)
	cursorTop := len(above) + height + len(below) - len(composer)
	body := theme.Fill(m.page.Body(width, height), height)
	if v, ok := m.page.(interface{ Cursor() *tea.Cursor }); ok {
		view.Cursor, cursorTop = v.Cursor(), len(above)
	}
	lines := slices.Concat(above, body, below, []string{" " + m.footer(width-2)})

	cut := max(len(lines)-m.height, 0)
	lines = lines[cut:]
	for i, line := range lines {
		lines[i] = " " + ansi.Truncate(line, width, "")
	}
	if view.Cursor != nil {
		view.Cursor.X++
		view.Cursor.Y += cursorTop - cut
	}
	view.Content = strings.Join(lines, "\n")
	return view
}

// header drops details as the window narrows, the directory first. In a low window a rule does the blank line's job.
func (m *root) header(width int) []string {
	t := m.theme
	title, room := " "+t.Accent.Bold(true).Render(name)+" ", width-len(name)-1
	details := t.Fit(room-2, append(m.talk.Voice(), t.Muted.Render(plain.Line(m.options.Directory)))...)
	if m.height >= roomyHeight {
		return []string{title + theme.Spread("", details, room), ""}
	}
	return []string{title + t.Faint.Render(strings.Repeat("─", max(room-ansi.StringWidth(details)-1, 0))) + " " + details}
}

func (m *root) footer(width int) string {
	if m.notice.Warning {
		return m.theme.Warning.Render(theme.Clip(m.notice.Text, width))
	} else if m.notice.Text != "" {
		return m.theme.Good.Render(theme.Clip(m.notice.Text, width))
	}
	if notice := m.talk.Notice(); notice != "" && m.page == m.talk {
		return theme.Clip(notice, width)
	}
	var hints []string
	for _, hint := range m.page.Hints() {
		if hint.Key != "" {
			hints = append(hints, hint.Key+" "+m.theme.Muted.Render(hint.Label))
		}
	}
	return m.theme.Fit(width, hints...)
}
