package widget

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"qwenaudio/tui/theme"
)

// BoxInset is the width that a Box takes from its lines: the border and a space, on each side.
const BoxInset = 4

// A Box is a border with words in it.
type Box struct {
	Border lipgloss.Style
	// Title is at the top left, and Note at the bottom right.
	Title, Note string
	// Extent is shown as a scroll bar if it overflows.
	Extent Extent
}

// Draw returns exactly height lines of width cells, with lines inside.
func (b Box) Draw(lines []string, width, height int) []string {
	inner, rows := max(width-BoxInset, 0), max(height-2, 0)
	side, bar := b.Border.Render("│"), b.Border.Render("┃")
	title, afterTitle := label(b.Title, inner)
	note, beforeNote := label(b.Note, inner)
	drawn := []string{b.Border.Render("╭─") + title + b.Border.Render(afterTitle+"─╮")}
	from, to := b.Extent.thumb(rows)
	for i, line := range theme.Fill(lines, rows) {
		right := side
		if from <= i && i < to {
			right = bar
		}
		drawn = append(drawn, side+" "+theme.Pad(theme.Clip(line, inner), inner)+" "+right)
	}
	return theme.Fill(append(drawn, b.Border.Render("╰─"+beforeNote)+note+b.Border.Render("─╯")), height)
}

// label sets words off from a border of width, and returns what is left of that.
func label(words string, width int) (spaced, rule string) {
	if words != "" && width > 2 {
		spaced = " " + theme.Clip(words, width-2) + " "
	}
	return spaced, strings.Repeat("─", width-ansi.StringWidth(spaced))
}

// thumb places a scroll bar within rows. It touches an end only when that end is in view.
func (e Extent) thumb(rows int) (from, to int) {
	if !e.Overflows() {
		return 0, 0
	}
	size := max(min(rows*e.Height/e.Total, rows-2), 1)
	switch {
	case e.Below() == 0:
		from = rows - size
	case e.Top > 0:
		from = 1 + (rows-size-1)*e.Top/(e.Total-e.Height)
	}
	return from, from + size
}

// Beside joins two columns line by line. The left one's lines must be of one width, as a Box's are.
func Beside(left, right []string) []string {
	joined := theme.Fill(right, len(left))
	for i, line := range left {
		joined[i] = line + joined[i]
	}
	return joined
}
