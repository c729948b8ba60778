package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"qwenaudio/tui/keys"
	"qwenaudio/tui/pages"
	"qwenaudio/tui/theme"
)

const (
	name = "qwenaudio"
	// roomyHeight is the least at which blank lines set every page off from the header and the state line.
	roomyHeight = 20
	// leastPage is the fewest lines in which a page is worth drawing above the dialog.
	leastPage = 4
)

// innerWidth leaves a column free on each side.
func (m *root) innerWidth() int { return max(m.width-2, 1) }

// View is asked for after every message.
func (m *root) View() tea.View {
	if !m.unchanged {
		m.drawn = m.draw()
	}
	return m.drawn
}

// holdsTalkKey spots the thirty repeats a second that need no frame, as the level meter brings its own.
func (m *root) holdsTalkKey(msg tea.Msg) bool {
	key, ok := msg.(tea.KeyPressMsg)
	return ok && m.talk.Holds(key.Key())
}

// draw stacks the header, the page, the dialog, the state line, the composer and the footer.
func (m *root) draw() tea.View {
	view := tea.View{AltScreen: true, ReportFocus: true, MouseMode: tea.MouseModeCellMotion, WindowTitle: name}
	var talkKey string
	if view.KeyboardEnhancements, talkKey = m.keyboard(); m.height == 0 {
		return view
	}

	width, composing := m.innerWidth(), m.page == m.talk && (m.talk.Typing() || !m.dialog.Shown())
	var gap, composer []string
	if (composing || m.height >= roomyHeight) && !m.dialog.Shown() {
		gap = []string{""}
	}
	if composing {
		composer, view.Cursor = m.talk.Composer()
	}
	above := m.header(width - 2)
	below := slices.Concat(gap, []string{" " + m.talk.StateLine(width-2, talkKey)}, composer)
	if flow := m.firstRun(); flow != nil {
		above, below = []string{" " + flow.Heading(name, width-2), ""}, gap
	}
	height := max(m.height-len(above)-len(below)-1, 0)
	cursorTop := len(above) + height + len(below) - len(composer)
	body := m.body(width, height)
	if v, ok := m.page.(interface{ Cursor() *tea.Cursor }); ok {
		view.Cursor, cursorTop = v.Cursor(), len(above)
	}
	lines := slices.Concat(above, body, below, []string{" " + m.footer(width-2)})

	cut := max(len(lines)-m.height, 0)
	lines = lines[cut:]
	for i, line := range lines {
		lines[i] = " " + ansi.Truncate(line, width, "")
	}
	if m.dialog.Focused() {
		view.Cursor = nil
	} else if view.Cursor != nil {
		view.Cursor.X++
		view.Cursor.Y += cursorTop - cut
	}
	view.Content = strings.Join(lines, "\n")
	return view
}

// body gives the dialog the room that it needs, except from a page that still has the keys.
func (m *root) body(width, height int) []string {
	if !m.dialog.Shown() {
		return theme.Fill(m.page.Body(width, height), height)
	}
	room := height
	if !m.dialog.Focused() && m.page != m.talk {
		room = max(height-leastPage-1, 0)
	}
	dialog := m.dialog.View(width, room)
	var page []string
	if room = height - len(dialog); room >= leastPage {
		page = m.page.Body(width, room)
	}
	return append(theme.Fill(page, room), dialog...)
}

// keyboard says which key events to ask the terminal for, and which key talks now.
func (m *root) keyboard() (tea.KeyboardEnhancements, string) {
	if monitor, ok := m.page.(*pages.Monitor); ok && !m.dialog.Shown() {
		return monitor.Keyboard(), ""
	}
	if flow := m.firstRun(); flow != nil && !m.dialog.Shown() {
		return flow.Keyboard(), ""
	}
	events := m.talk.Keyboard(m.page == m.talk || m.dialog.Focused())
	if m.arriving && events.ReportEventTypes {
		events.ReportAllKeysAsEscapeCodes, events.ReportAssociatedText = true, true
	}
	if m.page == m.talk && m.talk.Dictating() {
		return events, m.keys.For(keys.InTalk).Key(keys.Dictate, true)
	}
	return events, m.keys.For(keys.Everywhere).Key(keys.Talk, !m.anyKeyTalks())
}
