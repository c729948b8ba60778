package talk

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
)

// welcome is centred without the note on trial models, so that nothing moves when that arrives.
func (m *Model) welcome(width, height int) []string {
	t, text := m.theme, &m.text.Talk
	how := strings.ReplaceAll(text.Welcome[string(m.options.Mode)], "{key}", t.Accent.Bold(true).Render(m.keys.Key(keys.Talk, false)))
	if m.handsFree.on {
		how = m.words.HandsFree.Welcome
	}
	lines := slices.Concat(m.emblem(height), []string{"", how, t.Muted.Render(text.WelcomeType), ""})
	top := (height - len(lines)) / 2
	if m.trial() {
		lines = append(lines, theme.Wrap(t.Muted, text.Trial, min(width-4, 44))...)
	}
	for i, line := range lines {
		lines[i] = strings.Repeat(" ", max(width-ansi.StringWidth(line), 0)/2) + line
	}
	return append(make([]string, max(min(top, height-len(lines)), 0)), lines...)
}

// emblem is a waveform that shades from the user's colour to the assistant's.
func (m *Model) emblem(height int) []string {
	rows := []string{
		"        ╻            ",
		"    ╻ ┃ ┃ ┃   ╻ ┃    ",
		"· ┃ ┃ ┃ ┃ ┃ ┃ ┃ ┃ ┃ ·",
		"    ╹ ┃ ┃ ┃   ╹ ┃    ",
		"        ╹            ",
	}
	if height < 14 {
		rows = []string{"▁▂▃▅▇▅▃▄▅▃▁"}
	}
	p := m.theme.Palette
	shades := lipgloss.Blend1D(ansi.StringWidth(rows[0]), lipgloss.Color(p.User), lipgloss.Color(p.Accent), lipgloss.Color(p.Live))
	for i, row := range rows {
		var shaded strings.Builder
		for x, cell := range []rune(row) {
			shaded.WriteString(ansi.Style{}.ForegroundColor(shades[x]).Styled(string(cell)))
		}
		rows[i] = shaded.String()
	}
	return rows
}
