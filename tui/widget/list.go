package widget

import (
	"cmp"
	"slices"
	"strings"

	"qwenaudio/tui/keys"
)

// A List is rows with one selected. Moving and drawing cost the same however many there are.
type List[T any] struct {
	id, text func(T) string

	all, shown []T
	query      string

	selected, top, height int
}

// NewList returns an empty list. The selection follows an item's id, and the filter searches its text.
func NewList[T any](id, text func(T) string) *List[T] { return &List[T]{id: id, text: text} }

// Set replaces the items. If the selected one is gone, the selection keeps its place.
func (l *List[T]) Set(items []T) {
	was, had := l.Selected()
	l.all, l.shown = items, items
	if words := strings.Fields(strings.ToLower(l.query)); len(words) > 0 {
		l.shown = slices.DeleteFunc(slices.Clone(items), func(item T) bool {
			text := strings.ToLower(l.text(item))
			return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
		})
	}
	if !had || !l.Select(l.id(was)) {
		l.Scroll(0)
	}
}

// Filter keeps the items that have every word of query, in any case.
func (l *List[T]) Filter(query string) {
	l.query = query
	l.Set(l.all)
}

// Query returns the filter.
func (l *List[T]) Query() string { return l.query }

// Len counts the items that pass the filter.
func (l *List[T]) Len() int { return len(l.shown) }

// Index is the place of the selection among them.
func (l *List[T]) Index() int { return l.selected }

// Selected returns the selected item, unless there is none.
func (l *List[T]) Selected() (item T, ok bool) {
	if l.selected >= len(l.shown) {
		return item, false
	}
	return l.shown[l.selected], true
}

// Select goes to an item, and reports whether it is there.
func (l *List[T]) Select(id string) bool {
	at := slices.IndexFunc(l.shown, func(item T) bool { return l.id(item) == id })
	if at >= 0 {
		l.selected = at
	}
	return at >= 0
}

// Scroll moves the selection.
func (l *List[T]) Scroll(rows int) { l.selected = max(min(l.selected+rows, len(l.shown)-1), 0) }

// Wheel moves the selection by one row, however many lines the wheel would scroll.
func (l *List[T]) Wheel(lines int) { l.Scroll(cmp.Compare(lines, 0)) }

// Move obeys an action, and reports whether it is one that moves.
func (l *List[T]) Move(action keys.Action) bool {
	rows := distance(action, l.height, len(l.shown))
	l.Scroll(rows)
	return rows != 0
}

// Visible returns the items that fit in height rows around the selection, and the place of the selected one among them.
func (l *List[T]) Visible(height int) (items []T, selected int) {
	l.height = max(height, 1)
	l.top = min(max(l.top, l.selected-l.height+1), l.selected, max(len(l.shown)-l.height, 0))
	return l.shown[l.top:min(l.top+l.height, len(l.shown))], l.selected - l.top
}

// Extent says which rows were last Visible.
func (l *List[T]) Extent() Extent { return Extent{l.top, l.height, len(l.shown)} }

// distance is how far an action moves, or 0 if it is not one that does.
func distance(action keys.Action, page, whole int) int {
	switch action {
	case keys.Previous, keys.RowUp:
		return -1
	case keys.Next, keys.RowDown:
		return 1
	case keys.PageUp:
		return -max(page-1, 1)
	case keys.PageDown:
		return max(page-1, 1)
	case keys.Top, keys.FirstRow:
		return -whole - 1
	case keys.Bottom, keys.LastRow:
		return whole + 1
	}
	return 0
}
