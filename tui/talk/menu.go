package talk

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"qwenaudio/internal/plain"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
)

const narrowestLabel = 11

// A menu is the choice among the ways to complete a draft.
type menu struct {
	draft    string // for which the rest holds
	selected int
	closed   bool
	paths    []completion // for the mention, once they were asked for
	mention  string
}

// A completion is one line of the menu. Its text replaces the draft, or for a path the mention.
type completion struct{ label, about, text string }

// completions returns what the draft could become, anything that it spells in full first.
func (m *Model) completions() []completion {
	draft := m.composer.Typed()
	if draft != m.menu.draft || m.menu.mention != "" && m.menu.mention != m.mentionAtCursor() {
		m.menu = menu{draft: draft}
	}
	word, name, spaced := strings.Cut(draft, " ")
	switch command, known := keys.FindCommand(word); {
	case m.menu.closed:
		return nil
	case spaced && known && command.TakesName:
		return m.nameCompletions(command.Name, name)
	case !spaced && strings.HasPrefix(draft, "/"):
		return m.commandCompletions(draft)
	}
	return m.menu.paths
}

func (m *Model) commandCompletions(draft string) (found []completion) {
	for _, command := range keys.Commands() {
		words := command.Words()
		c := completion{words[0], m.text.Commands[command.Name], words[0] + pick(command.TakesName || command.TakesNumber, " ", "")}
		if slices.Contains(words, draft) {
			found = slices.Insert(found, 0, c)
		} else if slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, draft) }) {
			found = append(found, c)
		}
	}
	return found
}

func (m *Model) nameCompletions(command, typed string) (found []completion) {
	current, others := m.names(command)
	for _, name := range append([]string{current}, others...) {
		c := completion{label: name, text: "/" + command + " " + name}
		if name == current {
			c.about = m.text.Talk.InUse
		} else if slices.Contains(providers(), name) {
			c.about = m.text.Talk.Provider
		}
		switch {
		case name == "":
		case strings.EqualFold(name, typed):
			found = slices.Insert(found, 0, c)
		case strings.Contains(strings.ToLower(name), strings.ToLower(typed)):
			found = append(found, c)
		}
	}
	return found
}

// menuKey reports whether the menu used up the action. Send completes a command and goes on to run it.
func (m *Model) menuKey(action keys.Action) bool {
	found := m.completions()
	if len(found) == 0 || m.talkKey.Recording() {
		return false
	}
	m.menu.selected = min(m.menu.selected, len(found)-1)
	switch action {
	case keys.Previous, keys.Next:
		if m.composer.Recalling() && len(m.menu.paths) == 0 {
			return false
		}
		m.menu.selected = (m.menu.selected + pick(action == keys.Next, 1, len(found)-1)) % len(found)
	case keys.Stop:
		m.menu.closed = true
	case keys.Complete, keys.Send:
		text := found[m.menu.selected].text
		if len(m.menu.paths) == 0 {
			m.composer.Set(text)
			return action == keys.Complete
		}
		m.composer.Replace(m.menu.mention, text)
		m.menu = menu{}
	default:
		return false
	}
	return true
}

// menuView shows the completions, or with none, what the draft attaches.
func (m *Model) menuView(height int) []string {
	found, column := m.completions(), narrowestLabel
	if len(found) == 0 {
		return m.previewView(height)
	}
	for _, c := range found {
		column = max(column, ansi.StringWidth(c.label))
	}
	first := max(m.menu.selected+1-height, 0)
	var lines []string
	for i := first; i < min(len(found), first+height); i++ {
		label, about := theme.Pad(plain.Line(found[i].label), column+2), found[i].about
		line := "    " + label + m.theme.Muted.Render(about)
		if i == m.menu.selected {
			line = m.theme.Accent.Bold(true).Render("  ▸ "+label) + about
		}
		lines = append(lines, line)
	}
	return lines
}
