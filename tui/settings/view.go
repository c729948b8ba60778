package settings

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"qwenaudio/config"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/widget"
)

const (
	// From wideRows cells on, a row has its section and its whole name. From middlingRows it has its layer.
	wideRows, middlingRows      = 110, 70
	sectionCells, layerCells    = 15, 12
	longNameCells, shortestName = 48, 28
	// usualDetail lines hold most settings' details, so the list seldom changes its height.
	usualDetail = 4
	// leastList is a box with two rows.
	leastList = 4
)

// Cursor is that of the open input, if there is one.
func (m *Model) Cursor() *tea.Cursor { return m.cursor }

// Body returns the list over the selected setting's details, and below them whatever is being asked.
func (m *Model) Body(width, height int) (lines []string) {
	if m.ledger.shown {
		m.cursor = nil
		return m.usageBox(width, height)
	}
	t, dock := m.theme, widget.Dock{Input: m.input(), Refusal: m.refusal}
	if m.confirm != nil {
		dock.Lines = m.confirm.View(t, width)
	} else if m.warning != "" {
		dock.Lines = theme.Marked(t.Warning, " ! ", plain.Line(m.warning), width-1)
	}
	lines, m.cursor = dock.Under(t, width, height, func(height int) []string {
		detail := theme.Hang("  ", m.detail(min(width-4, theme.ProseWidth)))
		detail = theme.Fill(detail, min(max(len(detail), usualDetail), height-leastList))
		if m.edit != nil && m.edit.picker != nil {
			return append(m.pickerBox(width, height-len(detail)), detail...)
		}
		return append(m.listBox(width, height-len(detail)), detail...)
	})
	return lines
}

// title names the two parts, and marks the one in view.
func (m *Model) title() string {
	settings, usage := m.theme.Strong, m.theme.Muted
	if m.ledger.shown {
		settings, usage = usage, settings
	}
	return m.theme.Dot(settings.Render(m.words.Settings), usage.Render(m.words.Usage))
}

func (m *Model) listBox(width, height int) []string {
	t, inner := m.theme, width-widget.BoxInset
	box := widget.Box{Border: t.Accent, Title: m.title()}
	if m.edit != nil {
		box.Border = t.Faint
	}
	if query := m.list.Query(); query != "" {
		box.Title += t.Accent.Render(" /" + plain.Line(query))
	}
	if m.list.Len() == 0 {
		return box.Draw(theme.Wrap(t.Muted, m.words.NoMatch, inner), width, height)
	}
	rows, selected := m.list.Visible(height - 2)
	var lines []string
	for i, r := range rows {
		lines = append(lines, m.row(r, i == selected, i == 0 || r.Section != rows[i-1].Section, inner))
	}
	box.Extent = m.list.Extent()
	box.Note = t.Dot(t.Muted.Render(rows[selected].Section), t.Muted.Render(fmt.Sprintf("%d/%d", m.list.Index()+1, m.list.Len())))
	return box.Draw(lines, width, height)
}

func (m *Model) row(r row, selected, opensSection bool, width int) string {
	t := m.theme
	column := func(text string, cells int) string { return theme.Pad(theme.Clip(text, cells-1), cells) }
	bar, name, value := " ", lipgloss.NewStyle(), t.Muted
	if r.Layer != config.DefaultLayer {
		value = t.User
	}
	if r.theirs || r.idle != nil {
		name = t.Muted
	}
	if selected {
		bar, name = t.Accent.Render("▌"), t.Accent.Bold(true)
	}
	shown, layer := value.Render(plain.Line(r.Value)), t.Muted.Render(m.layer(r))
	switch {
	case r.Problem != "":
		shown = t.Danger.Render(m.words.Wrong)
	case r.idle != nil:
		shown = t.Warning.Render(m.words.Idle)
	case r.theirs && width < middlingRows:
		shown = layer
	case m.waits(r.Setting):
		shown = t.Warning.Render("↻ ") + shown
	}
	if len(r.Shadows) > 0 {
		layer = t.Warning.Render(m.layer(r))
	}
	left := bar + column(name.Render(shortName(r.Name)), max(shortestName, min(width/2, longNameCells)))
	if width >= wideRows {
		section := ""
		if opensSection {
			section = t.Muted.Render(r.Section)
		}
		left = column(section, sectionCells) + bar + column(name.Render(plain.Line(r.Name)), longNameCells)
	}
	if width < middlingRows {
		return left + shown
	}
	return left + column(shown, width-ansi.StringWidth(left)-layerCells+1) + layer
}

// shortName drops what most names begin with.
func shortName(name string) string {
	if rest, ours := strings.CutPrefix(plain.Line(name), "QWEN_AUDIO_"); ours {
		return "…" + strings.TrimPrefix(rest, "AGENT_")
	}
	return plain.Line(name)
}

// detail puts what is amiss before the help, which a low window cuts.
func (m *Model) detail(width int) []string {
	r, selected := m.list.Selected()
	if !selected {
		return nil
	}
	t, w := m.theme, m.words
	var notes []string
	say := func(style lipgloss.Style, text string) {
		notes = append(notes, theme.Wrap(style, plain.Line(text), width)...)
	}
	head := t.Strong.Render(plain.Line(r.Name))
	if r.Value != "" {
		head += t.Muted.Render(" = ") + plain.Line(r.Value)
	}
	switch source := m.config.Sources[r.Setting]; {
	case r.theirs:
		say(t.Warning, w.NotOurs)
	case r.idle != nil:
		say(t.Warning, fmt.Sprintf(w.From, m.place(r.idle.Source, "")))
	case r.Problem != "":
		say(t.Danger, lang.Text(r.Problem))
	case r.Layer != config.DefaultLayer && source.Key != r.Name && r.Layer != config.FlagLayer:
		say(t.Muted, fmt.Sprintf(w.FromAlias, m.place(source, ""), source.Key))
	case r.Layer != config.DefaultLayer:
		say(t.Muted, fmt.Sprintf(w.From, m.place(source, "")))
	case len(r.Shadows) > 0:
		say(t.Warning, w.Masked)
	default:
		say(t.Muted, w.NotSet)
	}
	for _, given := range r.Shadows {
		say(t.Warning, fmt.Sprintf(w.Shadows, given.Value, m.place(given.Source, "")))
	}
	if r.idle == nil && !r.theirs && m.waits(r.Setting) {
		say(t.Warning, w.Waits)
	}
	return slices.Concat([]string{theme.Clip(head, width)}, notes, m.help(r.Help, width))
}

// help colours what is between backticks, word by word so that no colour runs over a line's end.
func (m *Model) help(text string, width int) []string {
	spans := strings.Split(plain.Line(text), "`")
	for i := 1; i < len(spans); i += 2 {
		words := strings.Split(spans[i], " ")
		for j, word := range words {
			words[j] = m.theme.User.Render(word)
		}
		spans[i] = strings.Join(words, " ")
	}
	return strings.Split(ansi.Wrap(strings.Join(spans, ""), max(width, 2), ""), "\n")
}

func (m *Model) pickerBox(width, height int) []string {
	t, picker := m.theme, m.edit.picker
	choices, selected := picker.Visible(height - 2)
	var lines []string
	for i, choice := range choices {
		bar, style, label, note := " ", lipgloss.NewStyle(), plain.Line(choice.Value), t.Muted.Render(plain.Line(choice.Note))
		if i == selected {
			bar, style = t.Accent.Render("▌"), t.Accent.Bold(true)
		}
		switch {
		case choice.Value == "":
			label = m.words.Default
		case choice.Value == another:
			label = m.words.Another
		case choice.Missing:
			note = t.Dot(t.Warning.Render(m.words.Missing), note)
		}
		sign := "  "
		if choice.Value == m.draft(m.edit.row) {
			sign = t.Good.Render("✓ ")
		}
		lines = append(lines, bar+sign+theme.Pad(style.Render(label)+"  ", min(shortestName, width/3))+note)
	}
	return widget.Box{Border: t.Accent, Title: t.Strong.Render(m.edit.row.Name), Extent: picker.Extent()}.Draw(lines, width, height)
}
