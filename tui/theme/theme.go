// Package theme names the screen's colours by role, and lays text out in display cells.
package theme

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// A Palette is a few accents over two greys. Body text keeps the terminal's own colour.
type Palette struct {
	Accent, User, Live, Good, Warning, Danger, Muted, Faint string
	// Syntax names the Chroma style of code blocks, which without one are not coloured.
	Syntax string
}

// A Theme is a palette as styles. Every part shares one, which Set changes in place.
type Theme struct {
	Palette Palette

	Accent, User, Live, Good, Warning, Danger, Muted, Faint, Strong lipgloss.Style
}

// New returns a theme of middle tones, legible on any background. It stays
// if the terminal never tells its own, as under tmux 3.3.
func New() *Theme {
	t := &Theme{}
	t.use(Palette{
		Accent: "#8B70F0", User: "#1295AB", Live: "#E24E84", Good: "#2F9E54",
		Warning: "#B87D14", Danger: "#E5484D", Muted: "#7D8191", Faint: "#7D8191",
	})
	return t
}

// Set suits the theme to a dark or a light background.
func (t *Theme) Set(dark bool) {
	if dark {
		t.use(Palette{
			Accent: "#A995FF", User: "#5CCFE6", Live: "#FF7AA8", Good: "#7FD99A",
			Warning: "#F2C46D", Danger: "#FF8080", Muted: "#8E92A6", Faint: "#4A4D60", Syntax: "catppuccin-mocha",
		})
		return
	}
	t.use(Palette{
		Accent: "#6741D9", User: "#0B7285", Live: "#C2255C", Good: "#2B7A3B",
		Warning: "#9A5B00", Danger: "#C92A2A", Muted: "#666A78", Faint: "#B9BCC8", Syntax: "catppuccin-latte",
	})
}

func (t *Theme) use(p Palette) {
	ink := func(hex string) lipgloss.Style { return lipgloss.NewStyle().Foreground(lipgloss.Color(hex)) }
	*t = Theme{
		Palette: p,
		Accent:  ink(p.Accent), User: ink(p.User), Live: ink(p.Live), Good: ink(p.Good),
		Warning: ink(p.Warning), Danger: ink(p.Danger), Muted: ink(p.Muted), Faint: ink(p.Faint),
		Strong: lipgloss.NewStyle().Bold(true),
	}
}

// ProseWidth keeps lines readable in a very wide window.
const ProseWidth = 110

const dot = " · "

// Dot joins the parts that are not empty with a quiet separator.
func (t *Theme) Dot(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if ansi.StringWidth(part) > 0 {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, t.Faint.Render(dot))
}

// Fit is Dot within width: it drops parts from the end, and shortens the first if it must.
func (t *Theme) Fit(width int, parts ...string) string {
	used := -ansi.StringWidth(dot)
	for i, part := range parts {
		if size := ansi.StringWidth(part); size > 0 {
			used += ansi.StringWidth(dot) + size
		}
		if i > 0 && used > width {
			parts = parts[:i]
			break
		}
	}
	return Clip(t.Dot(parts...), width)
}

// Clip shortens a line to width, with an ellipsis.
func Clip(line string, width int) string { return ansi.Truncate(line, max(width, 0), "…") }

// Pad lengthens a line to width.
func Pad(line string, width int) string {
	return line + strings.Repeat(" ", max(width-ansi.StringWidth(line), 0))
}

// Spread puts left and right at the two ends of a line. Left gives way.
func Spread(left, right string, width int) string {
	room := width - ansi.StringWidth(right)
	return Pad(Clip(left, room-1), room) + right
}

// Wrap breaks plain text into lines of at most width, each in style.
func Wrap(style lipgloss.Style, text string, width int) []string {
	lines := strings.Split(ansi.Wrap(strings.ReplaceAll(text, "\t", "    "), max(width, 2), ""), "\n")
	for i, line := range lines {
		lines[i] = style.Render(line)
	}
	return lines
}

// Hang puts label before the first line, and indents the others to match.
func Hang(label string, lines []string) []string {
	hung, indent := make([]string, len(lines)), strings.Repeat(" ", ansi.StringWidth(label))
	for i, line := range lines {
		hung[i], label = label+line, indent
	}
	return hung
}

// Marked wraps plain text to hang from a mark, both in style.
func Marked(style lipgloss.Style, mark, text string, width int) []string {
	return Hang(style.Render(mark), Wrap(style, text, width-ansi.StringWidth(mark)))
}

// Fill returns exactly height lines, cutting or padding at the bottom.
func Fill(lines []string, height int) []string {
	filled := make([]string, max(height, 0))
	copy(filled, lines)
	return filled
}
