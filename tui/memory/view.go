package memory

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/widget"
)

const (
	// wideView is the least for the index: a window of 100 columns, less its margins.
	wideView   = 98
	indexWidth = 34
	gaugeCells = 6
	// nearlyFull is the percentage at which a tidy-up is offered.
	nearlyFull = 90
)

// Cursor is that of the open input, if there is one.
func (m *Model) Cursor() *tea.Cursor { return m.cursor }

// Body returns the boxes, over whatever is being asked.
func (m *Model) Body(width, height int) []string {
	var asking []string
	if m.confirm != nil {
		asking = m.confirm.View(m.theme, width)
	} else if m.drafting != nil {
		asking = theme.Hang(" ", theme.Wrap(m.theme.Accent, m.words.Drafting, width-2))
	}
	var lines []string
	lines, m.cursor = widget.Dock{Lines: asking, Input: m.input(), Refusal: m.refusal}.Under(m.theme, width, height, func(height int) []string {
		if width < wideView {
			return m.content(width, height, true)
		}
		return widget.Beside(m.index(height), m.content(width-indexWidth, height, false))
	})
	return lines
}

// index lists the sections, with how full each is.
func (m *Model) index(height int) []string {
	t, width := m.theme, indexWidth-widget.BoxInset
	var lines []string
	for i, s := range m.sections {
		bar, name, size := " ", s.name, m.gauge(s)
		if i == m.at && !m.searchingAll() {
			bar, name = t.Accent.Render("▌"), t.Accent.Bold(true).Render(name)
		}
		sign := " "
		if slices.ContainsFunc(s.rows, func(r row) bool { return m.fresh[r.id] }) {
			sign = t.Good.Bold(true).Render("+")
		}
		if s.limit == 0 {
			size = t.Muted.Render(strconv.Itoa(len(s.rows)))
		}
		lines = append(lines, theme.Spread(bar+sign+name, size, width))
	}
	lines = append(lines, "", theme.Spread("  "+m.words.Conversations, t.Muted.Render(m.key(keys.Conversations)), width))
	first := max(m.at+1-(height-2), 0)
	box := widget.Box{Border: t.Faint, Title: t.Strong.Render(m.words.Title)}
	return box.Draw(lines[min(first, len(lines)):], indexWidth, height)
}

func (m *Model) key(action keys.Action) string { return m.keys.For(keys.InMemory).Key(action, false) }

func (s section) percent() int { return 100 * s.used / max(s.limit, 1) }

func (m *Model) gauge(s section) string {
	style := m.theme.Accent
	if s.percent() >= nearlyFull {
		style = m.theme.Warning
	}
	filled := min((s.used*gaugeCells+s.limit-1)/max(s.limit, 1), gaugeCells)
	filled = max(filled, 0)
	return style.Render(strings.Repeat("━", filled)) + m.theme.Faint.Render(strings.Repeat("╌", gaugeCells-filled)) +
		m.theme.Muted.Render(fmt.Sprintf("%4d%%", s.percent()))
}

// content is the section in view. Alone says that there is no index beside it.
func (m *Model) content(width, height int, alone bool) []string {
	t, inner, rows := m.theme, width-widget.BoxInset, height-2
	box := widget.Box{Border: t.Accent}
	if r := m.reader; r != nil {
		lines := r.pane.View(r.look.lines(t, inner, "", r.draw), rows)
		box.Title, box.Extent = t.Strong.Render(r.title), r.pane.Extent
		return box.Draw(lines, width, height)
	}
	box.Title, box.Note = m.title(alone), m.fullness()
	lines := m.warnings(inner)
	if m.rows.Len() == 0 {
		return box.Draw(append(lines, theme.Wrap(t.Muted, m.nothing(), inner)...), width, height)
	}
	lines = lines[:min(len(lines), max(rows/2, 0))]
	var list []string
	list, box.Extent = m.rowsInView(inner, rows-len(lines))
	return box.Draw(append(lines, list...), width, height)
}

func (m *Model) title(alone bool) string {
	t, s := m.theme, m.section()
	name, about := t.Strong.Render(cmp.Or(s.name, m.words.Title)), m.words.About[s.document]
	if query := plain.Line(m.rows.Query()); m.searchingAll() {
		return t.Strong.Render(m.words.Results) + t.Accent.Render(" /"+query)
	} else if query != "" {
		name += t.Accent.Render(" /" + query)
	}
	if alone && len(m.sections) > 0 {
		name = t.Muted.Render(fmt.Sprintf("‹%d/%d› ", m.at+1, len(m.sections))) + name
	}
	return t.Dot(name, t.Muted.Render(about))
}

func (m *Model) fullness() string {
	s, format := m.section(), m.words.Characters
	if s.limit == 0 || m.searchingAll() {
		return ""
	}
	if s.list != "" {
		format = m.words.Items
	}
	return m.theme.Muted.Render(fmt.Sprintf(format, s.used, s.limit))
}

func (m *Model) warnings(width int) (lines []string) {
	add := func(style lipgloss.Style, text string) {
		if text != "" {
			lines = append(lines, theme.Marked(style, "! ", plain.Line(text), width)...)
		}
	}
	s := m.section()
	add(m.theme.Danger, lang.Text(m.problem))
	add(m.theme.Danger, lang.Text(s.file.Problem))
	if s.document != "" && s.percent() >= nearlyFull && !m.searchingAll() {
		add(m.theme.Warning, fmt.Sprintf(m.words.NearlyFull, s.percent(), m.key(keys.Tidy)))
	}
	return lines
}

// nothing stands in for an empty section, and says how it fills.
func (m *Model) nothing() string {
	switch s, w := m.section(), m.words; {
	case len(m.sections) == 0 && m.problem != "", s.file.Problem != "":
		return ""
	case len(m.sections) == 0:
		return w.Loading
	case m.rows.Query() != "":
		return w.NoMatch
	case m.inHistory():
		return w.NoChanges
	default:
		return fmt.Sprintf(cmp.Or(w.Empty[s.document], w.NoItems), m.key(keys.AddEntry))
	}
}
