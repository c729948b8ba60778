package talk

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
)

// A menu is the choice among the commands that complete a draft.
type menu struct {
	draft    string // for which the rest holds
	selected int
	closed   bool
}

// completions returns the commands that the draft could become, the one that it spells in full first.
func (m *Model) completions() (names []string) {
	draft := m.composer.Typed()
	if draft != m.menu.draft {
		m.menu = menu{draft: draft}
	}
	if m.menu.closed || !strings.HasPrefix(draft, "/") {
		return nil
	}
	for _, command := range keys.Commands() {
		words := command.Words()
		if slices.Contains(words, draft) {
			names = slices.Insert(names, 0, command.Name)
		} else if slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, draft) }) {
			names = append(names, command.Name)
		}
	}
	return names
}

// menuKey reports whether the menu used up the action. Send completes the draft and goes on to run it.
func (m *Model) menuKey(action keys.Action) bool {
	names := m.completions()
	if len(names) == 0 || m.talkKey.Recording() {
		return false
	}
	switch action {
	case keys.Previous, keys.Next:
		if m.composer.Recalling() {
			return false
		}
		step := 1
		if action == keys.Previous {
			step = len(names) - 1
		}
		m.menu.selected = (m.menu.selected + step) % len(names)
	case keys.Stop:
		m.menu.closed = true
	case keys.Complete, keys.Send:
		m.composer.Set("/" + names[m.menu.selected])
		return action == keys.Complete
	default:
		return false
	}
	return true
}

func (m *Model) menuView(height int) []string {
	names := m.completions()
	first := max(m.menu.selected+1-height, 0)
	var lines []string
	for i := first; i < min(len(names), first+height); i++ {
		word, about := theme.Pad("/"+names[i], 13), m.text.Commands[names[i]]
		line := "    " + word + m.theme.Muted.Render(about)
		if i == m.menu.selected {
			line = m.theme.Accent.Bold(true).Render("  ▸ "+word) + about
		}
		lines = append(lines, line)
	}
	return lines
}

// command splits a draft that starts with a slash. One that starts with a path, like /etc/hosts, is a message.
func (m *Model) command() (word string, hasMore, ok bool) {
	words := strings.Fields(m.composer.Typed())
	if len(words) == 0 || strings.LastIndex(words[0], "/") != 0 {
		return "", false, false
	}
	return words[0], len(words) > 1, true
}

// run carries out a command. A wrong one keeps the draft.
func (m *Model) run(word string, hasMore bool) tea.Cmd {
	name, ok := keys.FindCommand(strings.ToLower(word))
	switch {
	case !ok:
		m.warn(fmt.Sprintf(m.text.Talk.UnknownCommand, word))
		return nil
	case hasMore:
		m.warn(fmt.Sprintf(m.text.Talk.NoArguments, word))
		return nil
	}
	m.composer.Clear()
	m.notice = notice{}
	switch name {
	case keys.HelpCommand:
		return request(ShowHelp{})
	case keys.KeysCommand:
		return request(ShowKeys{})
	case keys.ModelsCommand:
		if m.options.LocalModels {
			return request(ShowModels{Asked: true})
		}
		m.warn(m.text.Talk.RemoteModels)
	case keys.QuietCommand:
		m.line.Silence()
		m.toggle(&m.quiet, m.text.Talk.QuietOn, m.text.Talk.QuietOff)
	case keys.MuteCommand:
		m.toggle(&m.muted, m.text.Talk.Muted, m.text.Talk.Unmuted)
	case keys.NewCommand:
		return m.startOver()
	case keys.CopyCommand:
		return m.copyAnswer()
	case keys.InterruptCommand:
		m.Interrupt()
	case keys.ExitCommand:
		return tea.Quit
	}
	return nil
}

func (m *Model) toggle(setting *bool, on, off string) {
	if *setting = !*setting; *setting {
		m.inform(on)
	} else {
		m.inform(off)
	}
}

func (m *Model) startOver() tea.Cmd {
	m.Interrupt()
	m.transcript.Clear()
	clear(m.open)
	m.link, m.wasLost = connecting, false
	m.inform(m.text.Talk.NewConversation)
	return m.line.Open(m.options.NewSessionID())
}
