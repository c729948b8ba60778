// Package keys holds the one table of key bindings, which feeds dispatch, the footer, help and the manual.
package keys

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
)

// An Action is something that a key does. Its value is its name in QWEN_AUDIO_KEYS.
type Action string

// The actions. None is the action of a key that has no binding.
const (
	None     Action = ""
	Talk     Action = "talk"
	Stop     Action = "stop"
	Send     Action = "send"
	Retry    Action = "retry"
	Newline  Action = "newline"
	Complete Action = "complete"
	Previous Action = "previous"
	Next     Action = "next"
	PageUp   Action = "page_up"
	PageDown Action = "page_down"
	Top      Action = "top"
	Bottom   Action = "bottom"
	Copy     Action = "copy"
	Yes      Action = "yes"
	No       Action = "no"
	Help     Action = "help"
	Suspend  Action = "suspend"
	Quit     Action = "quit"
)

// A Binding gives an action its keys, the most familiar first.
type Binding struct {
	Action Action
	Keys   []string
}

// A Table is every binding, in the order of the help page.
type Table []Binding

// A Hint is an action that works now, with a word on what it would do.
type Hint struct {
	Key, Label string
}

// Defaults returns the table before any rebinding.
func Defaults() Table {
	return append(Table{
		// Not ctrl+space, which switches input methods on most desktops.
		{Talk, []string{"space", "ctrl+r"}},
		{Stop, []string{"esc"}},
		{Send, []string{"enter"}},
		{Retry, []string{"ctrl+s", "f5"}},
		{Newline, []string{"ctrl+j", "shift+enter", "alt+enter"}},
		{Complete, []string{"tab"}},
		{Previous, []string{"up"}},
		{Next, []string{"down"}},
		{PageUp, []string{"pgup"}},
		{PageDown, []string{"pgdown"}},
		{Top, []string{"ctrl+home"}},
		{Bottom, []string{"ctrl+end"}},
		{Copy, []string{"ctrl+y"}},
		{Yes, []string{"y"}},
		{No, []string{"n"}},
		{Help, []string{"?", "f1"}},
		{Suspend, []string{"ctrl+z"}},
		{Quit, []string{"ctrl+c", "ctrl+d"}},
	}, talkBindings()...)
}

var keyName = sync.OnceValue(func() *regexp.Regexp {
	const named = `space|enter|tab|esc|backspace|delete|insert|up|down|left|right|home|end|pgup|pgdown|f[1-9]|f1\d|f20`
	// Shift and a character arrive as another character, so no binding could match them.
	return regexp.MustCompile(`^(ctrl\+)?(alt\+)?((shift\+)?(` + named + `)|[!-~])$`)
})

// Parse applies rebindings such as "talk=f9 ctrl+t,copy=ctrl+o" to the defaults.
func Parse(rebindings string) (Table, error) {
	table := Defaults()
	for item := range strings.SplitSeq(strings.ToLower(rebindings), ",") {
		if strings.TrimSpace(item) == "" {
			continue
		}
		if err := table.rebind(item); err != nil {
			return nil, err
		}
	}
	owners := map[string]Action{}
	for _, binding := range table {
		for _, key := range binding.Keys {
			if owner, taken := owners[key]; taken && owner != binding.Action {
				return nil, fmt.Errorf("%s is bound to both %s and %s: give one of them another key", key, owner, binding.Action)
			}
			owners[key] = binding.Action
		}
	}
	return table, nil
}

func (t Table) rebind(item string) error {
	name, value, _ := strings.Cut(item, "=")
	name, keys := strings.TrimSpace(name), strings.Fields(value)
	i := t.index(Action(name))
	if i < 0 {
		var names []string
		for _, binding := range t {
			names = append(names, string(binding.Action))
		}
		return fmt.Errorf("unknown action %q: use one of %s", name, strings.Join(names, ", "))
	}
	if len(keys) == 0 {
		return fmt.Errorf("%s has no key: write it like %s=f9", name, name)
	}
	for _, key := range keys {
		if !keyName().MatchString(key) {
			return fmt.Errorf("unknown key %q for %s: write it like f9, ctrl+t or ctrl+alt+space", key, name)
		}
	}
	t[i].Keys = keys
	return nil
}

func (t Table) index(action Action) int {
	return slices.IndexFunc(t, func(b Binding) bool { return b.Action == action })
}

// Match returns a key's action. While typing, a key that would edit the draft has none.
func (t Table) Match(key tea.Key, typing bool) Action {
	name := Name(key)
	if typing && editsDraft(name) {
		return None
	}
	for _, binding := range t {
		if slices.Contains(binding.Keys, name) {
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
