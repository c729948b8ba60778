package sources

import (
	"cmp"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"qwenaudio/assets"
	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/widget"
)

// A Browser is one answer's sources while they have the keys.
type Browser struct {
	pen      Pen
	sources  Sources
	selected int
	// preview is nil unless the selected source's text is shown.
	preview *widget.Pane
}

// Browse starts at the first of s, which must not be empty.
func (p Pen) Browse(s Sources) *Browser { return &Browser{pen: p, sources: s} }

func (b *Browser) source() api.Citation { return b.sources.All[b.selected] }

// Previewing reports that a source's text is shown.
func (b *Browser) Previewing() bool { return b.preview != nil }

// Key moves, previews, opens or copies.
func (b *Browser) Key(action keys.Action) tea.Cmd {
	if b.Previewing() && b.preview.Move(action) {
		return nil
	}
	switch action {
	case keys.Previous, keys.RowUp, keys.Left:
		b.choose(b.selected - 1)
	case keys.Next, keys.RowDown, keys.Right:
		b.choose(b.selected + 1)
	case keys.FirstRow, keys.Top, keys.PageUp:
		b.choose(0)
	case keys.LastRow, keys.Bottom, keys.PageDown:
		b.choose(len(b.sources.All))
	case keys.Send, keys.Stop:
		if b.Previewing() {
			b.preview = nil
		} else {
			b.preview = &widget.Pane{}
		}
	case keys.OpenSource:
		return b.open()
	case keys.CopySource:
		return b.copy()
	}
	return nil
}

// Scroll takes the wheel.
func (b *Browser) Scroll(lines int) {
	if b.Previewing() {
		b.preview.Scroll(lines)
	} else {
		b.choose(b.selected + cmp.Compare(lines, 0))
	}
}

func (b *Browser) choose(i int) {
	b.selected = max(min(i, len(b.sources.All)-1), 0)
	if b.Previewing() {
		b.preview.Top = 0
	}
}

func (b *Browser) open() tea.Cmd {
	address, text := webAddress(b.source()), b.pen.Text
	if address == "" {
		b.preview = &widget.Pane{}
		return nil
	}
	return tea.Sequence(widget.Inform(fmt.Sprintf(text.Opening, address)), func() tea.Msg {
		if err := browse(address); err != nil {
			return widget.Warn(fmt.Sprintf(text.NoBrowser, lang.Text(err.Error())))()
		}
		return nil
	})
}

func (b *Browser) copy() tea.Cmd {
	if address := webAddress(b.source()); address != "" {
		return tea.Batch(tea.SetClipboard(address), widget.Inform(b.pen.Text.CopiedLink))
	}
	return tea.Batch(tea.SetClipboard(textOf(b.source())), widget.Inform(b.pen.Text.CopiedText))
}

func textOf(c api.Citation) string { return plain.Text(cmp.Or(c.Text, c.Snippet)) }

// List is the sources with the selection, in at most height lines.
func (b *Browser) List(width, height int) []string {
	t := b.pen.Theme
	place := t.Muted.Render(fmt.Sprintf("%d/%d", b.selected+1, len(b.sources.All)))
	heading := theme.Spread(t.Accent.Bold(true).Render(b.pen.Text.Title), place, width)
	return append([]string{heading}, b.pen.list(b.sources, b.selected, width, height-1)...)
}

// Preview is the selected source's text, in a box.
func (b *Browser) Preview(width, height int) []string {
	t, c, inner := b.pen.Theme, b.source(), width-widget.BoxInset
	var lines []string
	if address := webAddress(c); address != "" {
		lines = append(lines, linked(c, t.User.Underline(true).Render(theme.Clip(address, inner))))
	}
	lines = slices.Concat(lines, []string{b.pen.about(c), ""}, theme.Wrap(lipgloss.NewStyle(), cmp.Or(textOf(c), b.pen.Text.NoText), inner))
	lines = b.preview.View(lines, height-2)
	return widget.Box{Border: t.Accent, Title: t.Strong.Render(numberOf(c) + titleOf(c)), Extent: b.preview.Extent}.Draw(lines, width, height)
}

// Hints returns the keys that work now.
func (b *Browser) Hints(table keys.Table, footer *assets.FooterText) []keys.Hint {
	hints := []keys.Hint{table.Arrows(footer.Choose), table.Hint(keys.Send, false, b.pen.Text.Preview)}
	if b.Previewing() {
		hints = []keys.Hint{table.Arrows(footer.Scroll)}
	}
	if webAddress(b.source()) != "" {
		hints = append(hints, table.Hint(keys.OpenSource, false, b.pen.Text.Open))
	}
	return append(hints, table.Hint(keys.CopySource, false, footer.Copy), table.Hint(keys.Stop, false, footer.Back))
}
