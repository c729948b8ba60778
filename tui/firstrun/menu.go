package firstrun

import (
	"fmt"
	"maps"
	"slices"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/config"
	"qwenaudio/internal/onboard"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/widget"
)

// A choice is one answer of a menu.
type choice struct {
	label, note string
	changes     config.Changes
	// inUse says that the settings already have it.
	inUse bool
	// result is the settings with this answer.
	result *config.Config
}

// A menu is a step that is answered by picking.
type menu struct {
	*Model
	label, question string
	choices         func() []choice
	// explain says what a choice means.
	explain func(c choice, width int) []string
	// nothing is said at the end if there was nothing to pick.
	nothing string

	list *widget.List[choice]
}

func (s *menu) title() string { return s.question }

func (s *menu) enter() (tea.Cmd, bool) {
	choices := s.choices()
	for i := range choices {
		choices[i].result = s.preview(choices[i].changes)
	}
	if s.list == nil {
		label := func(c choice) string { return c.label }
		s.list = widget.NewList(label, label)
		defer s.list.Scroll(slices.IndexFunc(choices, func(c choice) bool { return c.inUse }))
	}
	if s.list.Set(choices); len(choices) == 0 {
		s.notes[s] = s.nothing
	}
	return nil, len(choices) > 0
}

func (s *menu) picked() choice {
	c, _ := s.list.Selected()
	return c
}

func (s *menu) key(_ tea.KeyPressMsg, action keys.Action) tea.Cmd {
	switch action {
	case keys.Send:
		return s.answer(s.picked().changes)
	case keys.Stop:
		return s.answer(nil)
	}
	s.list.Move(action)
	return nil
}

func (s *menu) body(width, height int) []string {
	const leastChoices = 4
	c := s.picked()
	about := s.explain(c, width)
	for _, key := range slices.Sorted(maps.Keys(c.changes)) {
		if place := c.result.Overrider(key); place != "" && c.result.Values[key] != c.changes[key] {
			about = slices.Concat(marked(s.theme.Warning, "! ", fmt.Sprintf(s.words.Overridden, key), width), about)
		}
	}
	return slices.Concat(s.choiceLines(s.list, width, max(height-len(about)-1, leastChoices)), []string{""}, about)
}

func (s *menu) hints() []keys.Hint {
	return []keys.Hint{s.hint(keys.Send, s.words.Next), s.keys.Arrows(s.text.Footer.Choose)}
}

// fact says where something goes: here, nowhere, or to a host.
func (m *Model) fact(host string, says reachWords, width int) []string {
	switch t := m.theme; host {
	case onboard.Here:
		return theme.Hang(t.Good.Render("✓ "), theme.Wrap(t.Muted.UnsetForeground(), says.Here, width-2))
	case onboard.Off:
		return marked(t.Muted, "– ", says.Off, width)
	default:
		return theme.Hang(t.Warning.Render("↗ "), theme.Wrap(t.Muted.UnsetForeground(), fmt.Sprintf(says.Away, host), width-2))
	}
}

func newVoiceStep(m *Model) *menu {
	w, now := &m.words.Voice, m.options.Config.Values
	local := config.Changes{config.Provider.Name: config.Local}
	// Otherwise a DashScope key that is there for some other purpose would have conversations sent there.
	if now.Get(config.MemoryBaseURL) == "" && now.Get(config.MemoryKey) == "" {
		local[config.MemoryBaseURL.Name] = config.Local
	}
	dashScope := func(label, region string) choice {
		changes := config.Changes{config.Provider.Name: config.DashScope, config.DashScopeRegion.Name: region}
		return choice{label: label, note: w.DashScopeKey, changes: changes, inUse: now.Provider() == config.DashScope && now.Get(config.DashScopeRegion) == region}
	}
	choices := func() []choice {
		all := []choice{{label: w.Local, note: w.LocalNote, changes: local}, dashScope(w.Beijing, "cn-beijing"), dashScope(w.Singapore, "ap-southeast-1"),
			{label: w.OpenAI, note: w.OpenAIKey, changes: config.Changes{config.Provider.Name: config.OpenAI}, inUse: now.Provider() == config.OpenAI}}
		if now.Provider() == config.SpeechToSpeech {
			all = append(all, choice{label: config.SpeechToSpeech, inUse: true})
		}
		return all
	}
	explain := func(c choice, width int) []string {
		values := maps.Clone(c.result.Values)
		if values.Provider() == config.DashScope {
			values[config.DashScopeKey.Name] = config.Masked // the next step asks for it
		}
		reach := onboard.ReachOf(values)
		lines := m.fact(reach.Audio, w.Speech, width)
		if reach.Text != reach.Audio {
			lines = m.fact(reach.Text, w.Text, width)
		}
		return slices.Concat(lines, m.fact(reach.Memory, w.Memory, width), m.fact(reach.Search, w.Search, width))
	}
	return &menu{Model: m, label: w.Label, question: w.Title, choices: choices, explain: explain}
}

func newSearchStep(m *Model) *menu {
	w, now := &m.words.Search, m.options.Config.Values.Search().Provider
	provider := func(label, note, name string) choice {
		return choice{label: label, note: note, changes: config.Changes{config.SearchProvider.Name: name}, inUse: name == now}
	}
	choices := func() []choice {
		all := []choice{provider(w.So360, w.So360Note, config.So360Search), provider(w.Bing, w.BingNote, config.BingSearch), provider(w.None, "", config.NoSearch)}
		if !slices.ContainsFunc(all, func(c choice) bool { return c.inUse }) {
			all = append(all, provider(now, "", now))
		}
		return all
	}
	explain := func(c choice, width int) []string {
		return slices.Concat(m.fact(onboard.ReachOf(c.result.Values).Search, w.Queries, width), marked(m.theme.Muted, "  ", w.Pages, width))
	}
	return &menu{Model: m, label: w.Label, question: w.Title, choices: choices, explain: explain}
}

func newAgentStep(m *Model) *menu {
	w := &m.words.Agent
	choices := func() (all []choice) {
		for _, agent := range m.agents {
			if agent.Ready {
				all = append(all, choice{label: agent.Label, note: agent.Name, changes: config.Changes{config.Backend.Name: agent.Name}, inUse: agent.Default})
			}
		}
		if all == nil {
			return nil
		}
		chosen := m.options.Config.Values.Get(config.Backend) != "" && !slices.ContainsFunc(all, func(c choice) bool { return c.inUse })
		return append(all, choice{label: w.Later, inUse: chosen})
	}
	explain := func(c choice, width int) []string {
		if c.changes == nil {
			return marked(m.theme.Muted, "  ", w.LaterNote, width)
		}
		return m.fact(c.label, reachWords{Away: w.Sends}, width)
	}
	return &menu{Model: m, label: w.Label, question: w.Title, choices: choices, explain: explain, nothing: w.None}
}
