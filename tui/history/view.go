package history

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"qwenaudio/internal/plain"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/widget"
)

const (
	rowHeight = 2
	// lead is how many characters of a passage come before its match.
	lead = 16
)

// Cursor is that of the search, if it is open.
func (m *Model) Cursor() *tea.Cursor { return m.cursor }

// Body returns the list, over whatever is being asked.
func (m *Model) Body(width, height int) (lines []string) {
	dock := widget.Dock{Input: m.search, Refusal: m.refusal}
	if m.confirm != nil {
		dock.Lines = m.confirm.View(m.theme, width)
	}
	lines, m.cursor = dock.Under(m.theme, width, height, func(height int) []string { return m.box(width, height) })
	return lines
}

func (m *Model) box(width, height int) []string {
	t, inner := m.theme, width-widget.BoxInset
	box, nothing := widget.Box{Border: t.Accent, Title: t.Strong.Render(m.words.Title)}, m.words.Empty
	if m.query != "" {
		box.Title, nothing = box.Title+t.Accent.Render(" /"+plain.Line(m.query)), m.words.NoMatch
	}
	if !m.loaded {
		nothing = m.words.Loading
	}
	if m.list.Len() == 0 {
		return box.Draw(theme.Wrap(t.Muted, nothing, inner), width, height)
	}
	rows, selected := m.list.Visible((height - 2) / rowHeight)
	var lines []string
	for i, r := range rows {
		lines = append(lines, m.row(r, i == selected, inner)...)
	}
	box.Note, box.Extent = t.Muted.Render(fmt.Sprintf("%d/%d", m.list.Index()+1, m.list.Len())), m.list.Extent()
	return box.Draw(lines, width, height)
}

func (m *Model) titleOf(r row) string { return cmp.Or(plain.Line(r.Title), m.words.Untitled) }

func (m *Model) row(r row, selected bool, width int) []string {
	t := m.theme
	bar, title := "  ", lipgloss.NewStyle()
	if selected {
		bar, title = t.Accent.Render("▌ "), t.Accent.Bold(true)
	}
	var current string
	if r.ID == m.options.Current() {
		current = t.Good.Render(m.words.Current)
	}
	about := t.Dot(current, t.Muted.Render(fmt.Sprintf(m.words.Turns, r.Turns)), t.Muted.Render(plain.Line(theme.Path(r.Directory))))
	if r.passage != "" {
		about = t.Muted.Italic(true).Render(fromMatch(plain.Line(r.passage), m.query))
	}
	when := t.Muted.Render(time.UnixMilli(r.UpdatedAt).Format(m.words.Time))
	return []string{theme.Spread(bar+title.Render(m.titleOf(r)), when, width), bar + about}
}

// fromMatch drops the start of a passage, up to a little before the query's first word.
func fromMatch(passage, query string) string {
	word, _, _ := strings.Cut(strings.ToLower(query), " ")
	before, _, found := strings.Cut(strings.ToLower(passage), word)
	if skipped := utf8.RuneCountInString(before) - lead; found && skipped > 0 {
		return "…" + string([]rune(passage)[skipped:])
	}
	return passage
}
