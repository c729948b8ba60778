package memory

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/transcript"
	"qwenaudio/tui/widget"
)

const (
	// briefLines is how much of a change's diff the history shows before it is opened.
	briefLines = 6
	// margin holds the marks of the selection and of what is new.
	margin = 2
)

// A look keeps what was drawn for one width and palette.
type look struct {
	width   int
	palette theme.Palette
	drawn   map[string][]string
}

func (l *look) lines(t *theme.Theme, width int, key string, draw func(width int) []string) []string {
	if l.width != width || l.palette != t.Palette {
		*l = look{width, t.Palette, map[string][]string{}}
	}
	if _, ok := l.drawn[key]; !ok {
		l.drawn[key] = draw(width)
	}
	return l.drawn[key]
}

// rowsInView draws the rows around the selection, and no others.
func (m *Model) rowsInView(width, height int) (lines []string, extent widget.Extent) {
	rows, selected := m.rows.Visible(m.rows.Len())
	m.top = min(m.top, selected)
	for first, used := selected, 0; first >= m.top; first-- {
		if used += len(m.block(rows, first, width)); used > height {
			m.top = min(first+1, selected)
		}
	}
	last := m.top
	for ; last < len(rows) && len(lines) < height; last++ {
		lines = append(lines, m.block(rows, last, width)...)
	}
	if len(lines) > height && last > m.top+1 {
		last--
	}
	m.rows.Visible(last - m.top) // sets the size of a page
	return lines, widget.Extent{Top: m.top, Height: last - m.top, Total: len(rows)}
}

// block is a row, under its heading if it is the first there.
func (m *Model) block(rows []row, i, width int) (lines []string) {
	t, r := m.theme, rows[i]
	opens := i == 0 || m.headingOf(rows[i-1]) != m.headingOf(r)
	if i > 0 && (opens || r.change != nil) {
		lines = append(lines, "")
	}
	if heading := m.headingOf(r); opens && heading != "" {
		lines = append(lines, strings.Repeat(" ", margin)+t.Accent.Bold(true).Render(heading))
	}
	body := m.look.lines(t, width-margin, r.id, func(width int) []string {
		if r.change != nil {
			return m.drawChange(*r.change, width, false)
		}
		return m.drawEntry(r, width)
	})
	if len(body) == 0 {
		body = []string{plain.Line(r.Text)}
	}
	bar, sign := " ", " "
	if i == m.rows.Index() {
		bar = t.Accent.Render("▌")
	}
	if m.fresh[r.id] {
		sign = t.Good.Bold(true).Render("+")
	}
	for _, line := range body {
		lines, sign = append(lines, bar+sign+line), " "
	}
	return lines
}

func (m *Model) headingOf(r row) string {
	switch {
	case !m.searchingAll():
		return plain.Line(r.Heading)
	case r.Heading == "":
		return m.nameOf(r.place)
	}
	return m.nameOf(r.place) + " · " + plain.Line(r.Heading)
}

// drawEntry hangs the text from its bullet, which Glamour does not.
func (m *Model) drawEntry(r row, width int) []string {
	const deepest = 8
	text := strings.TrimLeft(r.Text, " \t")
	label := strings.Repeat(" ", min(len(r.Text)-len(text), deepest))
	if r.list != "" {
		label += m.theme.Muted.Render("• ")
	} else if len(text) > 2 && slices.Contains([]string{"- ", "* ", "+ "}, text[:2]) {
		label, text = label+m.theme.Muted.Render("• "), text[2:]
	}
	return theme.Hang(label, transcript.Markdown(m.theme, text, width-ansi.StringWidth(label)))
}

// drawChange says who changed what and when, from which words, and shows the diff.
func (m *Model) drawChange(c api.MemoryChange, width int, whole bool) []string {
	t, w := m.theme, m.words
	var state string
	if c.Undone {
		state = t.Warning.Render(w.Undone)
	} else if c.Undoes != 0 {
		state = t.Muted.Render(fmt.Sprintf(w.Undoes, c.Undoes))
	}
	name := t.Muted.Render(fmt.Sprintf("#%d ", c.ID)) + t.Strong.Render(m.nameOf(placeOf(c)))
	head := t.Dot(name, state, m.text.Memory.Authors[c.Author], t.Muted.Render(time.UnixMilli(c.At).Format(w.Time)))
	lines := strings.Split(ansi.Wrap(head, max(width, 2), ""), "\n")
	if words := plain.Line(c.Words); words != "" {
		if !whole {
			words = theme.Clip(words, 2*width-8)
		}
		lines = append(lines, theme.Wrap(t.User.Italic(true), "“"+words+"”", width)...)
	}
	if whole {
		return slices.Concat(lines, []string{""}, m.drawDiff(c.Diff, width))
	}
	diff := slices.Concat(
		widget.Verbatim(t.Danger, signed("− ", c.Removed), width), widget.Verbatim(t.Good, signed("+ ", c.Added), width))
	if len(diff) > briefLines {
		diff = append(diff[:briefLines-1], t.Muted.Render(fmt.Sprintf(w.MoreLines, len(diff)-briefLines+1)))
	}
	return append(lines, diff...)
}

func signed(sign string, lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		if strings.TrimSpace(line) != "" {
			text.WriteString(sign + strings.TrimPrefix(line, "- ") + "\n")
		}
	}
	return text.String()
}

// drawDiff leaves out the names of the files, which the title has.
func (m *Model) drawDiff(diff string, width int) []string {
	return widget.Diff(m.theme, diff[strings.Index(diff, "\n@@")+1:], width)
}
