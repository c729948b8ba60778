package approve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"qwenaudio/internal/plain"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/widget"
)

// A layout is the request's summary, set for one width and palette.
type layout struct {
	width   int
	palette theme.Palette
	lines   []string
}

// View returns the dialog, in as few lines as it needs and at most height.
func (m *Model) View(width, height int) []string {
	t, inner := m.theme, max(width-widget.BoxInset, 2)
	if m.laid.width != inner || m.laid.palette != t.Palette {
		m.laid = layout{inner, t.Palette, m.summary(inner)}
	}
	above, below := m.context(inner), m.choices(inner)
	if height >= len(above)+len(below)+4+min(len(m.laid.lines), 8) {
		above, below = append(above, ""), slices.Concat([]string{""}, below)
	}
	summary := m.pane.View(m.laid.lines, max(height-2-len(above)-len(below), 1))
	box := widget.Box{Border: t.Warning, Title: m.title(), Extent: m.pane.Extent}
	if !m.Focused() {
		box.Border = t.Muted
	}
	if rest := m.pane.Below(); rest > 0 {
		box.Note = t.Warning.Bold(true).Render(fmt.Sprintf(m.words.More, rest))
	}
	lines := slices.Concat(above, summary, below)
	return box.Draw(lines, width, min(len(lines)+2, height))
}

func (m *Model) title() string {
	r, t := m.shown, m.theme
	asks := cmp.Or(m.words.Asks[r.Category], m.words.Asks["other"])
	title := t.Warning.Bold(true).Render(fmt.Sprintf(asks, cmp.Or(plain.Line(r.Asker), m.words.Voice)))
	if len(m.queue) == 1 {
		return title
	}
	return t.Dot(t.Strong.Render(fmt.Sprintf(m.words.Place, m.index(r.ID)+1, len(m.queue))), title)
}

// context says whose request it is, and where it would act.
func (m *Model) context(width int) []string {
	r, t := m.shown, m.theme
	whose := m.words.Voice
	if r.WorkID != "" {
		whose = t.Dot(fmt.Sprintf(m.words.Task, r.TaskNumber), plain.Line(m.options.Objective(r.WorkID)))
	}
	return []string{theme.Spread(whose, t.Muted.Render(widget.Path(r.Project, width/2)), width)}
}

func (m *Model) summary(width int) []string {
	text := reveal(cmp.Or(m.shown.Summary, m.shown.Subject))
	if m.shown.Category == "run" {
		return theme.Hang(m.theme.Muted.Render("$ "), widget.Verbatim(m.theme.Strong, text, width-2))
	}
	return widget.Diff(m.theme, text, width)
}

// reveal spells out the characters that cannot be seen, since they are part of what is approved.
func reveal(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if r == '\n' || r == '\t' || unicode.IsGraphic(r) {
			shown.WriteRune(r)
		} else {
			shown.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		}
	}
	return shown.String()
}

// choices lays out the answers, or what stands in their way.
func (m *Model) choices(width int) []string {
	t, g := m.theme, &m.guard
	if !m.Focused() {
		return theme.Wrap(t.Warning, fmt.Sprintf(m.words.Yielding, m.keys.Key(keys.Requests, true)), width)
	}
	if g.choice != "" && g.sendAt.IsZero() {
		return theme.Wrap(t.Warning.Bold(true), fmt.Sprintf(m.words.Confirm[g.choice], m.keys.Key(keys.Send, false)), width)
	}
	var lines []string
	for _, o := range m.shown.offered() {
		key, label := t.Muted, t.Muted
		switch {
		case g.choice == o.decision:
			key, label = t.Accent.Reverse(true), t.Accent.Reverse(true)
		case m.Armed():
			key, label = t.Accent.Bold(true), lipgloss.NewStyle()
		}
		button := key.Render("["+m.keys.Key(o.action, false)+"]") + label.Render(" "+m.words.Choices[o.decision])
		if last := len(lines) - 1; last >= 0 && ansi.StringWidth(lines[last]+button)+2 <= width {
			lines[last] += "  " + button
		} else {
			lines = append(lines, button)
		}
	}
	return lines
}

// Hints returns the keys that work while it is Focused. The state line names the talk key.
func (m *Model) Hints() []keys.Hint {
	if m.guard.choice != "" && m.guard.sendAt.IsZero() {
		return []keys.Hint{m.keys.Hint(keys.Send, false, m.words.Yes), m.keys.Hint(keys.Stop, false, m.words.Back)}
	}
	var hints []keys.Hint
	if m.Armed() {
		hints = append(hints, keys.Hint{Key: m.keys.Key(keys.AllowOnce, false) + "/" + m.keys.Key(keys.Reject, false), Label: m.words.Answer})
	}
	hints = append(hints, m.keys.Hint(keys.Stop, false, m.words.Later))
	if m.pane.Overflows() {
		hints = append(hints, m.keys.Arrows(m.words.Scroll))
	}
	return hints
}

// Reminder tells of the requests that were put aside, if there are any.
func (m *Model) Reminder() string {
	if m.Shown() || len(m.queue) == 0 {
		return ""
	}
	return m.theme.Warning.Bold(true).Render(fmt.Sprintf(m.words.Waiting, len(m.queue), m.keys.Key(keys.Requests, true)))
}
