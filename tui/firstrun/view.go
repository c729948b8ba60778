package firstrun

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"qwenaudio/internal/plain"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/widget"
)

const (
	widest = 84
	// roomy is the least height at which a blank line follows the title.
	roomy = 16
)

// Heading names the steps, or in a narrow window has a dot for each. The key is a part of the voice's.
func (m *Model) Heading(program string, width int) string {
	t := m.theme
	var names, dots []string
	for i, step := range m.steps {
		label, style, dot := m.label(step), t.Muted, "○"
		_, atKey := m.steps[m.at].(*keyStep)
		switch {
		case label == "":
			continue
		case i == m.at, atKey && i == m.at-1:
			style, dot = t.Accent.Bold(true), "●"
		case i < m.at:
			style, dot = t.Good, "●"
		}
		names, dots = append(names, style.Render(label)), append(dots, style.Render(dot))
	}
	left, right := t.Accent.Bold(true).Render(program)+"   "+t.Strong.Render(m.words.Title), strings.Join(names, t.Faint.Render(" › "))
	if width = min(width, widest); ansi.StringWidth(left+right)+2 > width {
		right = strings.Join(dots, " ")
	}
	return theme.Spread(left, right, width)
}

func (m *Model) label(s step) string {
	switch s := s.(type) {
	case *menu:
		return s.label
	case *soundStep:
		return m.words.Sound.Label
	case *nameStep:
		return m.words.Name.Label
	}
	return ""
}

// Body returns the present step under its title.
func (m *Model) Body(width, height int) []string {
	step := m.steps[m.at]
	lines := []string{m.theme.Strong.Render(step.title())}
	if height >= roomy || m.at > 0 {
		lines = append(lines, "")
	}
	width = min(width-2, widest)
	body := step.body(width, height-len(lines))
	if m.passed != "" {
		body = slices.Concat(body, []string{""}, marked(m.theme.Good, "✓ ", m.passed, width))
	}
	if m.cursor != nil {
		m.cursor.X, m.cursor.Y = m.cursor.X+1, len(lines)
	}
	return theme.Hang(" ", append(lines, body...))
}

// field is the input, which must be a body's first line.
func (m *Model) field(width int) []string {
	var line string
	line, m.cursor = m.input.View(width)
	return []string{line, ""}
}

// Cursor is that of the open input, if there is one.
func (m *Model) Cursor() *tea.Cursor { return m.cursor }

// Hints returns the keys that work now.
func (m *Model) Hints() []keys.Hint {
	hints := m.steps[m.at].hints()
	if m.at == 0 {
		return append(hints, m.hint(keys.Stop, m.words.SkipAll), m.hint(keys.Quit, m.text.Footer.Quit))
	}
	return append(hints, m.hint(keys.Stop, m.words.Skip), m.hint(keys.PreviousView, m.text.Footer.Back))
}

func (m *Model) hint(action keys.Action, label string) keys.Hint {
	return m.keys.Hint(action, m.Typing(), label)
}

func marked(style lipgloss.Style, mark, text string, width int) []string {
	return theme.Marked(style, mark, plain.Line(text), width)
}

// choiceLines draws as many choices as fit in height.
func (m *Model) choiceLines(list *widget.List[choice], width, height int) (lines []string) {
	choices, selected := list.Visible(height)
	widths := []int{0}
	for _, c := range choices {
		widths = append(widths, ansi.StringWidth(c.label))
	}
	for i, c := range choices {
		label := "  " + theme.Pad(plain.Line(c.label), slices.Max(widths)+3)
		if i == selected {
			label = m.theme.Accent.Bold(true).Render("▸" + label[1:])
		}
		lines = append(lines, theme.Clip(label+m.theme.Muted.Render(plain.Line(c.note)), width))
	}
	return lines
}
