package transcript

import "qwenaudio/tui/theme"

// A position is a line within an entry. Counting from an entry, not from the
// top, means that nothing out of view is ever drawn or measured.
type position struct{ entry, line int }

func (p position) before(q position) bool {
	return p.entry < q.entry || p.entry == q.entry && p.line < q.line
}

// View returns the lines in view, at most height of them, and remembers the size for scrolling.
func (t *Transcript) View(width, height int) []string {
	width = max(min(width, theme.ProseWidth)-gutter, 8)
	if width != t.look.width || t.theme.Palette != t.look.palette {
		t.look = &markdown{width: width, palette: t.theme.Palette}
	}
	t.height, t.citedInView = height, ""
	var view []string
	for at := t.first(); at.entry < len(t.entries) && len(view) < height; at = (position{at.entry + 1, 0}) {
		if e := t.entries[at.entry]; t.cited(e) {
			t.citedInView = e.turn
		}
		lines := t.block(at.entry)
		lines = lines[min(at.line, len(lines)):]
		view = append(view, lines[:min(len(lines), height-len(view))]...)
	}
	return view
}

// Scroll moves the view down by lines, or up if they are negative. At the end it follows again.
func (t *Transcript) Scroll(lines int) { t.scrollTo(t.move(t.first(), lines)) }

// Page is Scroll by screens, with a line of overlap.
func (t *Transcript) Page(pages int) { t.Scroll(pages * max(t.height-1, 1)) }

// Top moves to the start of the conversation.
func (t *Transcript) Top() { t.scrollTo(position{}) }

// Follow moves to the end, and stays with it.
func (t *Transcript) Follow() { t.top = nil }

// Following reports that the end is in view.
func (t *Transcript) Following() bool { return t.top == nil }

func (t *Transcript) scrollTo(top position) {
	t.top = nil
	if top.before(t.first()) {
		t.top = &top
	}
}

// first returns the first line in view.
func (t *Transcript) first() position {
	last := t.move(position{entry: len(t.entries)}, -t.height)
	if t.top != nil && t.top.before(last) {
		return *t.top
	}
	t.top = nil
	return last
}

func (t *Transcript) move(p position, lines int) position {
	p.line += lines
	for p.line < 0 && p.entry > 0 {
		p.entry--
		p.line += len(t.block(p.entry))
	}
	for p.entry < len(t.entries) && p.line >= len(t.block(p.entry)) {
		p.line -= len(t.block(p.entry))
		p.entry++
	}
	p.line = max(p.line, 0)
	return p
}

// block is an entry's lines, with the blank one that sets it off from the next. A turn's acts stay with what is above.
func (t *Transcript) block(i int) []string {
	e := t.entries[i]
	lines := t.draw(e)
	if len(lines) == 0 || i+1 == len(t.entries) || t.entries[i+1].kind == act && e.turn == t.entries[i+1].turn && e.turn != "" {
		return lines
	}
	// The spare capacity is kept, so that a long entry is copied only once.
	spaced := append(lines, "")
	e.lines = spaced[:len(lines)]
	return spaced
}
