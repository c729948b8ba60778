package transcript

import (
	"strings"

	"charm.land/lipgloss/v2"

	"qwenaudio/tui/sources"
	"qwenaudio/tui/theme"
)

type kind int

const (
	said kind = iota
	answer
	note
	warning
	problem
	// The rest have a painter.
	act // a tool call, a task or a change of memory
	result
	report
)

// A painter draws an entry's body. It makes its text harmless.
type painter func(width int) []string

// gutter is the width of the column that names the speaker.
const gutter = 6

// keptDrawn is how many entries keep their lines, which are many times the size of their text. It is more than a screen shows.
const keptDrawn = 200

// An entry is one item of the transcript. Its text has been through package plain.
type entry struct {
	kind        kind
	turn        string
	text        string
	files       []string // the names of a question's attachments
	growing     bool
	interrupted bool
	paint       painter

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

func (e *entry) restyle(look *markdown) {
	e.look, e.lines, e.settled, e.settledBytes = look, nil, nil, 0
}

// draw returns the entry's lines, from its cache if it can.
func (t *Transcript) draw(e *entry) []string {
	if e.look == nil {
		if t.drawn = append(t.drawn, e); len(t.drawn) > keptDrawn {
			t.drawn[0].restyle(nil)
			t.drawn = t.drawn[1:]
		}
	}
	if e.look != t.look {
		e.restyle(t.look)
	}
	if e.lines == nil {
		label, body := t.parts(e)
		if e.interrupted {
			body = append(body, t.theme.Muted.Italic(true).Render("— "+t.text.Interrupted))
		}
		if e.kind == answer && !e.growing && t.sourcesUnder && t.cited(e) {
			body = append(body, sources.Pen{Theme: t.theme, Text: &t.all.Sources}.Brief(t.Sources(e.turn), t.look.width)...)
		}
		e.lines = theme.Hang(theme.Pad(label, gutter), body)
	}
	return e.lines
}

func (t *Transcript) parts(e *entry) (label string, body []string) {
	switch e.kind {
	case said:
		return t.theme.User.Bold(true).Render(t.text.You), t.drawQuestion(e)
	case answer:
		return t.theme.Accent.Bold(true).Render(t.text.Assistant), t.drawAnswer(e)
	case act, result, report:
		return "", e.paint(t.look.width)
	case warning:
		return "", theme.Marked(t.theme.Warning, "! ", e.text, t.look.width)
	case problem:
		return "", theme.Marked(t.theme.Danger, "✕ ", e.text, t.look.width)
	default:
		return "", theme.Marked(t.theme.Muted, "· ", e.text, t.look.width)
	}
}

func (t *Transcript) drawQuestion(e *entry) (lines []string) {
	unsure := t.theme.Muted.Italic(true)
	switch {
	case e.growing:
		lines = theme.Wrap(unsure, e.text, t.look.width)
	case e.text != "":
		lines = theme.Wrap(lipgloss.NewStyle(), e.text, t.look.width)
	case len(e.files) == 0:
		lines = theme.Wrap(unsure, t.text.Untranscribed, t.look.width)
	}
	for _, name := range e.files {
		lines = append(lines, theme.Clip(t.theme.User.Render("+ "+name), t.look.width))
	}
	return lines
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
