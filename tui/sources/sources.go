// Package sources draws an answer's citations, and lets the user go through them.
package sources

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"charm.land/lipgloss/v2"

	"qwenaudio/assets"
	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/theme"
)

const (
	// fewSources are listed under an answer that marks none.
	fewSources  = 3
	snippetRows = 3
	noSelection = -1
)

// Sources are those of one answer. The first Marked of them are the ones that it refers to.
type Sources struct {
	All    []api.Citation
	Marked int
}

var mark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[\d+(\s*[,，、]\s*\d+)*\]`) })

// Of puts the citations that answer marks before the others.
func Of(answer string, citations []api.Citation) Sources {
	marks := strings.Join(mark().FindAllString(answer, -1), "")
	numbers := strings.FieldsFunc(marks, func(r rune) bool { return !unicode.IsDigit(r) })
	var marked, others []api.Citation
	for _, c := range citations {
		if slices.Contains(numbers, strconv.Itoa(c.Number)) {
			marked = append(marked, c)
		} else {
			others = append(others, c)
		}
	}
	return Sources{append(marked, others...), len(marked)}
}

// A Pen draws sources. It makes their text harmless.
type Pen struct {
	Theme *theme.Theme
	Text  *assets.SourcesText
}

// Brief is a line for each source that matters, to go under the answer.
func (p Pen) Brief(s Sources, width int) (lines []string) {
	shown := cmp.Or(s.Marked, min(len(s.All), fewSources))
	for _, c := range s.All[:shown] {
		number, about := p.Theme.User.Render(numberOf(c)), theme.Clip(p.about(c), width*3/5)
		title := theme.Clip(titleOf(c), width-lipgloss.Width(number+about)-3)
		lines = append(lines, number+p.Theme.Dot(linked(c, title), about))
	}
	return append(lines, p.more(len(s.All)-shown)...)
}

// Pane is the list under its heading, in at most height lines.
func (p Pen) Pane(s Sources, width, height int, key string) []string {
	heading := theme.Spread(p.Theme.Strong.Render(p.Text.Title), p.Theme.Muted.Render(key), width)
	return append([]string{heading}, p.list(s, noSelection, width, height-1)...)
}

// list gives snippets what room there is: first to the selected source, then to those that the answer marks.
func (p Pen) list(s Sources, selected, width, height int) (lines []string) {
	const bare = 2
	rowsOf := func(i int) int {
		sharing := cmp.Or(s.Marked, min(len(s.All), fewSources))
		switch spare := height - bare*len(s.All); {
		case i == selected:
			return min(snippetRows, height-bare-1)
		case spare >= len(s.All)*snippetRows:
			return snippetRows
		case i < sharing && selected == noSelection:
			return min(max(height/sharing-bare-1, 0), snippetRows)
		}
		return 0
	}
	first := 0
	if selected > 0 && rowsOf(0) == 0 && height < bare*len(s.All)+snippetRows {
		first = max(selected-(height-1-bare-rowsOf(selected))/bare, 0)
	}
	for i := first; i < len(s.All); i++ {
		item := p.item(s.All[i], i == selected, width, rowsOf(i))
		if i > 0 && height >= len(s.All)*(bare+snippetRows+1) {
			lines = append(lines, "")
		}
		if len(lines)+len(item)+min(len(s.All)-1-i, 1) > height {
			return append(lines, p.more(len(s.All)-i)...)
		}
		lines = append(lines, item...)
	}
	return lines
}

func (p Pen) item(c api.Citation, selected bool, width, rows int) []string {
	number, title := p.Theme.User.Render(numberOf(c)), lipgloss.NewStyle()
	if selected {
		title = p.Theme.Accent.Bold(true)
		number = title.Reverse(true).Render(strings.TrimSpace(numberOf(c))) + " "
	}
	width -= len(numberOf(c))
	lines := []string{linked(c, title.Render(theme.Clip(titleOf(c), width))), p.fitted(c, width)}
	if snippet := plain.Line(plain.Clip(cmp.Or(c.Snippet, c.Text), width*(snippetRows+1))); snippet != "" && rows > 0 {
		wrapped := theme.Wrap(p.Theme.Muted.Italic(true), snippet, width-1)
		if len(wrapped) > rows {
			wrapped = append(wrapped[:rows-1], wrapped[rows-1]+p.Theme.Muted.Render("…"))
		}
		lines = append(lines, wrapped...)
	}
	return theme.Hang(number, lines)
}

func (p Pen) more(count int) []string {
	if count == 0 {
		return nil
	}
	return []string{p.Theme.Muted.Render(fmt.Sprintf(p.Text.More, count))}
}

// about is the site, the date, and whether the page was read.
func (p Pen) about(c api.Citation) string { return p.fitted(c, theme.ProseWidth) }

// fitted is about within width. The site gives way.
func (p Pen) fitted(c api.Citation, width int) string {
	t := p.Theme
	state := t.Muted.Render(p.Text.NotRead)
	if recollected(c) {
		state = t.Accent.Render(p.Text.Recalled)
	} else if c.Read {
		state = t.Good.Render(p.Text.Read)
	}
	rest := t.Dot(t.Muted.Render(dateOf(c)), state)
	site := theme.Clip(plain.Line(c.Source), max(width-lipgloss.Width(rest)-3, 8))
	return theme.Clip(t.Dot(t.Muted.Render(site), rest), width)
}

func numberOf(c api.Citation) string { return fmt.Sprintf("[%d] ", c.Number) }

func titleOf(c api.Citation) string { return plain.Line(cmp.Or(c.Title, c.URL)) }

func dateOf(c api.Citation) string {
	if at, err := time.Parse(time.RFC3339, c.PublishedAt); err == nil {
		return at.Format(time.DateOnly)
	}
	return theme.Clip(plain.Line(c.PublishedAt), 14)
}
