// Package keys holds the one table of key bindings, which feeds dispatch, the footer, help and the manual.
package keys

import (
	"slices"
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
)

// A Binding gives an action its keys, the most familiar first.
type Binding struct {
	Action Action
	Keys   []string
}

// A Table is the bindings that work together in one place.
type Table []Binding

// A Hint is an action that works now, with a word on what it would do.
type Hint struct {
	Key, Label string
}

func (t Table) index(action Action) int {
	return slices.IndexFunc(t, func(b Binding) bool { return b.Action == action })
}

// Match returns a key's action. While typing, a key that would edit the draft has none.
// Without a draft there is nothing to complete, which leaves that key to another action.
func (t Table) Match(key tea.Key, typing bool) Action {
	name := Name(key)
	if typing && editsDraft(name) {
		return None
	}
	for _, binding := range t {
		if slices.Contains(binding.Keys, name) && (typing || binding.Action != Complete) {
			return binding.Action
		}
	}
	return None
}

// Key returns the first key that does action, or "" if none does while typing.
func (t Table) Key(action Action, typing bool) string {
	for _, key := range t[t.index(action)].Keys {
		if !typing || !editsDraft(key) {
			return key
		}
	}
	return ""
}

// Hint labels action for the footer.
func (t Table) Hint(action Action, typing bool, label string) Hint {
	return Hint{t.Key(action, typing), label}
}

// Arrows labels Previous and Next together.
func (t Table) Arrows(label string) Hint {
	both := t.Key(Previous, false) + "/" + t.Key(Next, false)
	return Hint{strings.Replace(both, "up/down", "↑↓", 1), label}
}

// Sideways labels Left and Right together.
func (t Table) Sideways(label string) Hint {
	both := t.Key(Left, false) + "/" + t.Key(Right, false)
	return Hint{strings.Replace(both, "left/right", "←→", 1), label}
}

// Name spells a key as the table does. A full-width input method's space and question mark count as plain ones.
func Name(key tea.Key) string {
	switch name := key.String(); name {
	case "\u3000":
		return "space"
	case "？":
		return "?"
	default:
		return name
	}
}

// Composed reports the space of a full-width input method.
func Composed(key tea.Key) bool { return key.String() == "\u3000" }

// Physical identifies a key whatever modifiers or input method came with it, as its release must be matched.
func Physical(key tea.Key) rune {
	if key.Code == '\u3000' {
		return tea.KeySpace
	}
	return key.Code
}

func editsDraft(name string) bool {
	return name == "space" || name == "ctrl+d" || utf8.RuneCountInString(name) == 1
}
