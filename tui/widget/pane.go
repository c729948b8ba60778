package widget

import "qwenaudio/tui/keys"

// An Extent is the part in view of something that scrolls.
type Extent struct{ Top, Height, Total int }

// Below counts what is out of view at the end.
func (e Extent) Below() int { return max(e.Total-e.Top-e.Height, 0) }

// Overflows reports that there is something to scroll to.
func (e Extent) Overflows() bool { return e.Total > e.Height }

// A Pane scrolls through lines. The zero value is at the top.
type Pane struct {
	// Tail keeps it at the end as lines are added, for as long as it is there.
	Tail bool
	Extent
}

// Scroll moves by lines.
func (p *Pane) Scroll(lines int) { p.Top = max(min(p.Top+lines, p.Total-p.Height), 0) }

// Move obeys an action, and reports whether it is one that moves.
func (p *Pane) Move(action keys.Action) bool {
	lines := distance(action, p.Height, p.Total)
	p.Scroll(lines)
	return lines != 0
}

// View returns those of lines that are in view, at most height.
func (p *Pane) View(lines []string, height int) []string {
	if p.Tail && p.Below() == 0 {
		p.Top = len(lines)
	}
	p.Height, p.Total = max(height, 0), len(lines)
	p.Scroll(0)
	return lines[p.Top:min(p.Top+p.Height, p.Total):min(p.Top+p.Height, p.Total)]
}
