package firstrun

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/assets"
	"qwenaudio/config"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/widget"
)

// A nameStep asks what to call the user, and then saves everything.
type nameStep struct {
	*Model
	saving  bool
	problem string
}

type saved struct {
	config *config.Config
	err    error
}

func (s *nameStep) title() string { return s.words.Name.Title }

func (s *nameStep) enter() (tea.Cmd, bool) {
	s.input, s.problem = widget.NewInput(s.theme, "", s.words.Name.Placeholder), ""
	return nil, true
}

func (s *nameStep) key(key tea.KeyPressMsg, action keys.Action) tea.Cmd {
	switch {
	case s.saving:
	case action == keys.Stop:
		return s.finish("")
	case action == keys.Send:
		return s.finish(strings.Join(strings.Fields(plain.Line(s.input.Value())), " "))
	default:
		s.problem = ""
		s.input.Key(key)
	}
	return nil
}

func (s *nameStep) finish(name string) tea.Cmd {
	s.saving, s.problem = true, ""
	home, changes := s.options.Home, s.draft(nil)
	return func() tea.Msg {
		if name != "" {
			earlier := []string{assets.Words[words]("firstrun", "en").Name.Entry, assets.Words[words]("firstrun", "zh").Name.Entry}
			if err := home.Remember(s.ctx, s.words.Name.Entry+name, earlier); err != nil {
				return saved{err: err}
			}
		}
		settings, err := home.Finish(changes)
		return saved{settings, err}
	}
}

func (s *nameStep) update(msg tea.Msg) tea.Cmd {
	outcome, ok := msg.(saved)
	if !ok {
		return nil
	}
	if outcome.err != nil {
		s.saving, s.problem = false, outcome.err.Error()
		return nil
	}
	done := Done{outcome.config, []string{s.words.Finished}}
	for _, step := range s.steps {
		if note := s.notes[step]; note != "" {
			done.Notes = append(done.Notes, note)
		}
	}
	return widget.Send(done)
}

func (s *nameStep) body(width, _ int) []string {
	if s.problem != "" {
		return slices.Concat(s.field(width), marked(s.theme.Danger, "✕ ", lang.Text(s.problem), width))
	}
	return slices.Concat(s.field(width), theme.Wrap(s.theme.Muted, s.words.Name.About, width))
}

func (s *nameStep) hints() []keys.Hint { return []keys.Hint{s.hint(keys.Send, s.words.Name.Finish)} }
