package pages

import (
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/assets"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/widget"
)

// keptEvents is more than any window shows.
const keptEvents = 200

// A Monitor shows key events as the terminal sends them, to find out why a talk key misbehaves.
type Monitor struct {
	theme *theme.Theme
	text  *assets.Text
	keys  keys.Table

	releases bool
	events   []string
	last     time.Time
}

// NewMonitor returns a Monitor that has seen nothing.
func NewMonitor(t *theme.Theme, text *assets.Text, table keys.Table) *Monitor {
	return &Monitor{theme: t, text: text, keys: table, last: time.Now()}
}

// Keyboard asks for all that a terminal can tell.
func (*Monitor) Keyboard() tea.KeyboardEnhancements {
	return tea.KeyboardEnhancements{ReportEventTypes: true, ReportAllKeysAsEscapeCodes: true, ReportAssociatedText: true}
}

// Observe records a message if it concerns the keyboard.
func (m *Monitor) Observe(msg tea.Msg) {
	text := &m.text.Pages
	switch msg := msg.(type) {
	case tea.KeyboardEnhancementsMsg:
		m.releases = msg.SupportsEventTypes()
	case tea.KeyPressMsg:
		kind := text.Press
		if msg.IsRepeat {
			kind = text.Repeat
		}
		m.add(kind, m.describe(msg.Key()))
	case tea.KeyReleaseMsg:
		m.add(text.Release, m.describe(msg.Key()))
	case tea.FocusMsg:
		m.add(text.Focus, "")
	case tea.BlurMsg:
		m.add(text.Blur, "")
	}
}

func (m *Monitor) describe(key tea.Key) string {
	var typed string
	if key.Text != "" {
		typed = fmt.Sprintf("%+q", key.Text)
	}
	return theme.Pad(plain.Line(key.Keystroke()), 18) + m.theme.Muted.Render(theme.Pad(typed, 10)) +
		m.theme.Accent.Render(string(m.keys.Match(key, false)))
}

func (m *Monitor) add(kind, detail string) {
	since := m.theme.Muted.Render(fmt.Sprintf("%6d ms  ", time.Since(m.last).Milliseconds()))
	m.events, m.last = append(m.events[max(len(m.events)-keptEvents, 0):], since+theme.Pad(kind, 10)+detail), time.Now()
}

// Key closes the page. Other keys are only shown.
func (*Monitor) Key(_ tea.KeyPressMsg, action keys.Action) tea.Cmd {
	if action == keys.Stop || action == keys.Quit {
		return widget.Send(Close{})
	}
	return nil
}

// Body returns the newest events.
func (m *Monitor) Body(_, height int) []string {
	verdict := m.text.Pages.NoReleases
	if m.releases {
		verdict = m.text.Pages.Releases
	}
	lines := []string{m.theme.Strong.Render(m.text.Pages.Monitor), m.theme.Muted.Render(verdict), ""}
	shown := min(max(height-len(lines), 0), len(m.events))
	return theme.Hang(" ", append(lines, m.events[len(m.events)-shown:]...))
}

// Hints returns the keys that work now.
func (m *Monitor) Hints() []keys.Hint {
	return []keys.Hint{m.keys.Hint(keys.Stop, false, m.text.Footer.Back)}
}
