package widget

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"qwenaudio/internal/plain"
	"qwenaudio/tui/theme"
)

// An ink is a style as the sequences around a line, which is far quicker than Render for thousands.
type ink struct{ on, off string }

func inkOf(style lipgloss.Style) ink {
	on, off, _ := strings.Cut(style.Render("x"), "x")
	return ink{on, off}
}

// write adds a line, and goes on in further ones where it is too long.
func (i ink) write(lines []string, line string, width int) []string {
	line = strings.ReplaceAll(plain.Text(line), "\t", "    ")
	if len(line) <= width {
		return append(lines, i.on+line+i.off)
	}
	for part := range strings.SplitSeq(ansi.Hardwrap(line, max(width, 2), true), "\n") {
		lines = append(lines, i.on+part+i.off)
	}
	return lines
}

// Verbatim lays out outside text with its spacing kept and nothing cut.
func Verbatim(style lipgloss.Style, text string, width int) (lines []string) {
	pen := inkOf(style)
	for line := range strings.Lines(text) {
		lines = pen.write(lines, strings.TrimSuffix(line, "\n"), width)
	}
	return lines
}

// Diff is Verbatim for a unified diff, in colour. Whatever comes before the diff's first header stays plain.
func Diff(t *theme.Theme, diff string, width int) (lines []string) {
	added, removed, hunk, file, quiet := inkOf(t.Good), inkOf(t.Danger), inkOf(t.User), inkOf(t.Strong), inkOf(t.Muted)
	source := strings.Split(strings.TrimSuffix(diff, "\n"), "\n")
	starts := func(i int, prefix string) bool {
		return i >= 0 && i < len(source) && strings.HasPrefix(source[i], prefix)
	}
	namesFiles := func(i int) bool { return starts(i, "--- ") && starts(i+1, "+++ ") && starts(i+2, "@@") }
	var inHunk, inHeader bool
	for i, line := range source {
		var pen ink
		switch {
		case starts(i, "diff --git "):
			pen, inHunk, inHeader = file, false, true
		case namesFiles(i), namesFiles(i - 1):
			pen = quiet
		case starts(i, "@@"):
			pen, inHunk, inHeader = hunk, true, false
		case inHeader:
			pen = quiet
		case inHunk && starts(i, "+"):
			pen = added
		case inHunk && starts(i, "-"):
			pen = removed
		}
		lines = pen.write(lines, line, width)
	}
	return lines
}
