package transcript

import (
	"strings"

	"charm.land/lipgloss/v2"

	"qwenaudio/tui/theme"
)

type kind int

const (
	said kind = iota
	answer
	tool
	failedTool
	note
	problem
)

// gutter is the width of the column that names the speaker.
const gutter = 6

// An entry is one item of the transcript. Its text has been through package plain.
type entry struct {
	kind        kind
	turn        string
	text        string
	growing     bool
	interrupted bool

	look  *markdown // what lines and settled were drawn with
	lines []string  // nil when stale
	// settled is the drawn form of a growing answer's first settledBytes.
	settled      []string
	settledBytes int
}

func (e *entry) set(text string, growing bool) {
	if !strings.HasPrefix(text, e.text[:e.settledBytes]) {
		e.settled, e.settledBytes = nil, 0
	}
	e.text, e.growing, e.lines = text, growing, nil
}

// draw returns the entry's lines, from its cache if it can.
func (t *Transcript) draw(e *entry) []string {
	if e.look != t.look {
		e.look, e.lines, e.settled, e.settledBytes = t.look, nil, nil, 0
	}
	if e.lines == nil {
		label, body := t.parts(e)
		if e.interrupted {
			body = append(body, t.theme.Muted.Italic(true).Render("— "+t.text.Interrupted))
		}
		e.lines = theme.Hang(theme.Pad(label, gutter), body)
	}
	return e.lines
}

func (t *Transcript) parts(e *entry) (label string, body []string) {
	marked := func(mark string, style lipgloss.Style) []string {
		return theme.Hang(style.Render(mark+" "), theme.Wrap(style, e.text, t.look.width-2))
	}
	switch e.kind {
	case said:
		style := lipgloss.NewStyle()
		if e.growing {
			style = t.theme.Muted.Italic(true)
		}
		return t.theme.User.Bold(true).Render(t.text.You), theme.Wrap(style, e.text, t.look.width)
	case answer:
		return t.theme.Accent.Bold(true).Render(t.text.Assistant), t.drawAnswer(e)
	case tool:
		return "", marked("▸", t.theme.Muted)
	case failedTool:
		return "", marked("▸", t.theme.Warning)
	case problem:
		return "", marked("!", t.theme.Danger)
	default:
		return "", marked("·", t.theme.Muted)
	}
}

// drawAnswer draws a growing answer's finished paragraphs once, and only its tail each time.
func (t *Transcript) drawAnswer(e *entry) []string {
	if !e.growing && cost(e.text) <= largestDocument {
		e.settled, e.settledBytes = nil, 0
		return t.look.render(e.text, largestDocument)
	}
	tail := e.text[e.settledBytes:]
	if n := settledLength(tail); n > 0 {
		e.settled = append(append(e.settled, t.look.render(tail[:n], largestDocument)...), "")
		e.settledBytes, tail = e.settledBytes+n, tail[n:]
	}
	return append(e.settled, t.look.render(strings.TrimRight(tail, "\n"), largestTail)...)
}
