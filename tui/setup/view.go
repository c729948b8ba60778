package setup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"qwenaudio/internal/lang"
	"qwenaudio/internal/models"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
)

const (
	widest = 84
	narrow = 72
)

// Body returns the screen. A question or a failure comes first, so that a small window never hides it.
func (m *Model) Body(width, height int) []string {
	width = min(width-2, widest)
	var sections [][]string
	if m.pull != nil {
		sections = m.pullView(width)
	} else if m.loaded {
		sections = m.offersView(width, height)
	}
	sections = slices.DeleteFunc(sections, func(lines []string) bool { return len(lines) == 0 })
	// Spare lines set the sections apart, the last first.
	spare := height - len(slices.Concat(sections...))
	var lines []string
	for i, section := range sections {
		if i > 0 && len(sections)-i <= spare {
			lines = append(lines, "")
		}
		lines = append(lines, section...)
	}
	return theme.Hang(" ", lines)
}

func (m *Model) messages(width int) (lines []string) {
	t := m.theme
	say := func(style lipgloss.Style, mark, text string) {
		if text != "" {
			lines = append(lines, theme.Marked(style, mark, plain.Text(text), width)...)
		}
	}
	say(t.Danger, "! ", m.problem)
	say(t.Muted, "  ", m.remark)
	if m.question != nil {
		say(t.Warning.Bold(true), "? ", m.question.text)
	}
	return lines
}

func (m *Model) offersView(width, height int) [][]string {
	t, text := m.theme, &m.text.Setup
	if len(m.offers) == 0 {
		return [][]string{theme.Wrap(t.Warning, text.NoSets, width)}
	}
	offer, messages := m.offers[m.selected], m.messages(width)
	title := []string{t.Strong.Render(text.Title), t.Muted.Render(text.Intro)}
	summary := theme.Hang("  ", theme.Wrap(lipgloss.NewStyle(), plain.Line(lang.Text(offer.Summary)), width-2))
	parts, list := m.partsView(offer.Parts, width), m.listView(width)

	const gaps = 3
	// The parts, with their sizes and licences, are the last to give way.
	over := func() int { return len(title) + len(messages) + len(list) + len(summary) + len(parts) - height }
	if over()+gaps > 0 {
		title, summary = title[:1], nil
	}
	if over() > 0 && len(messages) > 0 {
		title = nil
	}
	if over() > 0 {
		shown := max(len(list)-over(), 1)
		list = list[max(m.selected+1-shown, 0):][:shown]
	}
	return [][]string{title, messages, list, summary, parts}
}

func (m *Model) listView(width int) (lines []string) {
	t, text := m.theme, &m.text.Setup
	var column int
	for _, offer := range m.offers {
		column = max(column, ansi.StringWidth(offer.Set)+2)
	}
	for i, offer := range m.offers {
		name := "  " + theme.Pad(plain.Line(offer.Set), column)
		if i == m.selected {
			name = t.Accent.Bold(true).Render("▸" + name[1:])
		}
		var tags []string
		if offer.Recommended {
			tags = append(tags, t.Good.Render(text.Recommended))
		}
		if offer.Trial {
			tags = append(tags, t.Warning.Render(text.Trial))
		}
		size := fmt.Sprintf(text.ToDownload, m.size(offer.Download))
		if offer.Installed && offer.InUse {
			size = text.InUse
		} else if offer.Installed {
			size = text.Installed
		}
		lines = append(lines, theme.Spread(name+t.Dot(tags...), t.Muted.Render(size), width))
	}
	return lines
}

func (m *Model) partsView(parts []models.Part, width int) (lines []string) {
	t, text := m.theme, &m.text.Setup
	var column int
	for _, part := range parts {
		column = max(column, ansi.StringWidth(part.Name)+3)
	}
	for _, part := range parts {
		lead := "  "
		if part.Installed {
			lead = t.Good.Render("✓ ")
		}
		if width >= narrow {
			lead += t.Muted.Render(theme.Pad(text.Kinds[string(part.Kind)], 10))
		}
		// A long licence leaves its column rather than be cut.
		licence, size := cmp.Or(lang.Text(part.Licence), text.Unknown), theme.Spread("", m.size(part.Size), 7)
		name := theme.Pad(part.Name+" ", min(column, width-ansi.StringWidth(lead+licence+size)-1))
		lines = append(lines, theme.Spread(lead+name+t.Muted.Render(licence), t.Muted.Render(size), width))
	}
	return lines
}

func (m *Model) pullView(width int) [][]string {
	t, text, p := m.theme, &m.text.Setup, m.pull.progress
	title := t.Strong.Render(fmt.Sprintf(text.Getting, plain.Line(m.offers[m.selected].Set)))
	stage := text.Stages[string(cmp.Or(p.Stage, models.Checking))]
	progress := []string{theme.Clip(t.Accent.Render(theme.Spinner(m.pull.frame)+" "+stage)+" "+plain.Line(p.Item), width)}
	if p.Total > 0 {
		share := min(max(float64(p.Done)/float64(p.Total), 0), 1)
		filled := int(share * float64(max(width, 0)))
		var remaining string
		if p.Remaining > 0 && !p.Stalled {
			remaining = t.Muted.Render(fmt.Sprintf(text.Remaining, theme.Clock(p.Remaining)))
		}
		amount := t.Muted.Render(fmt.Sprintf(text.Of, models.FormatSize(p.Done), m.size(p.Total)))
		progress = append(progress,
			t.Accent.Render(strings.Repeat("━", filled))+t.Faint.Render(strings.Repeat("─", max(width-filled, 0))),
			theme.Spread(t.Dot(fmt.Sprintf("%d%%", int(100*share)), amount), remaining, width))
	}
	return [][]string{{title}, m.messages(width), progress, m.partsView(m.pull.plan, width)}
}

func (m *Model) size(bytes int64) string {
	if bytes == 0 {
		return m.text.Setup.Unknown
	}
	return models.FormatSize(bytes)
}

// Hints returns the keys that work now.
func (m *Model) Hints() []keys.Hint {
	text := &m.text.Footer
	hint := func(action keys.Action, label string) keys.Hint { return m.keys.Hint(action, false, label) }
	switch {
	case m.question != nil:
		return []keys.Hint{hint(keys.Yes, text.Yes), hint(keys.No, text.No)}
	case m.pull != nil:
		return []keys.Hint{hint(keys.Stop, text.Cancel), hint(keys.Quit, text.Quit)}
	case len(m.offers) == 0:
		return []keys.Hint{hint(keys.Stop, text.Back)}
	}
	accept := text.Download
	if m.offers[m.selected].Installed {
		accept = text.Use
	}
	return []keys.Hint{hint(keys.Send, accept), m.keys.Arrows(text.Choose), hint(keys.Stop, text.Back), hint(keys.Quit, text.Quit)}
}
