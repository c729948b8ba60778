package firstrun

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/config"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/onboard"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/widget"
)

// A keyStep takes a cloud voice's key, and tries it.
type keyStep struct {
	*Model
	voice *menu

	setting *config.Setting
	trial   *trial
	problem string
}

// A trial is one try of a key, and then its outcome.
type trial struct {
	changes  config.Changes
	answered string
	err      error
}

func (s *keyStep) title() string { return fmt.Sprintf(s.words.Key.Title, s.voice.picked().label) }

func (s *keyStep) enter() (tea.Cmd, bool) {
	values := s.voice.picked().result.Values
	s.trial, s.problem, s.answers[s], s.notes[s] = nil, "", nil, ""
	if s.setting = map[string]*config.Setting{config.DashScope: config.DashScopeKey, config.OpenAI: config.OpenAIKey}[values.Provider()]; s.setting == nil {
		return nil, false
	}
	placeholder := s.words.Key.Paste
	if values.Get(config.RealtimeKey) != "" && values.Provider() == s.options.Config.Values.Provider() {
		s.setting = config.RealtimeKey // it would win over the provider's own
	}
	if values.Get(s.setting) != "" {
		placeholder = s.words.Key.Kept
	}
	s.input = widget.NewInput(s.theme, s.setting.Name, placeholder)
	s.input.Secret = true
	return nil, true
}

func (s *keyStep) key(key tea.KeyPressMsg, action keys.Action) tea.Cmd {
	switch action {
	case keys.Stop:
		return s.skip()
	case keys.Send:
		return s.try()
	}
	s.trial, s.problem = nil, ""
	s.input.Key(key)
	return nil
}

// skip takes the choice of voice back, unless it has a key from before.
func (s *keyStep) skip() tea.Cmd {
	if s.trial = nil; s.voice.picked().result.Values.Get(s.setting) == "" {
		s.answers[s.voice], s.notes[s] = nil, s.words.Key.Skipped
	}
	return s.answer(nil)
}

func (s *keyStep) try() tea.Cmd {
	name, value, err := config.Prepare(s.setting.Name, s.input.Value(), "")
	t := &trial{changes: config.Changes{}}
	if value != "" {
		t.changes[name] = value
	}
	settings := s.preview(t.changes)
	switch inEffect := settings.Values.Get(s.setting); {
	case s.trial != nil:
	case err != nil:
		s.problem = err.Error()
	case inEffect != value && value != "":
		s.problem = fmt.Sprintf(s.words.Overridden, name)
	case inEffect == "":
		s.problem = s.words.Key.Empty
	default:
		s.trial, s.problem = t, ""
		return func() tea.Msg {
			t.answered, t.err = s.options.Home.TryKey(s.ctx, settings.Values)
			return t
		}
	}
	return nil
}

func (s *keyStep) update(msg tea.Msg) tea.Cmd {
	t, ok := msg.(*trial)
	if !ok || t != s.trial || s.steps[s.at] != s {
		return nil
	}
	if s.trial = nil; t.err != nil {
		s.problem = t.err.Error()
		return nil
	}
	s.passed = fmt.Sprintf(s.words.Key.Works, t.answered)
	return s.answer(t.changes)
}

func (s *keyStep) body(width, _ int) []string {
	t, w := s.theme, &s.words.Key
	values := s.voice.picked().result.Values
	host := onboard.ReachOf(values).Audio
	switch {
	case s.trial != nil:
		return slices.Concat(s.field(width), marked(t.Accent, "◌ ", fmt.Sprintf(w.Trying, host), width))
	case s.problem != "":
		return slices.Concat(s.field(width), marked(t.Danger, "✕ ", lang.Text(s.problem), width))
	}
	return slices.Concat(s.field(width), theme.Wrap(t.Muted, w.Source[values.Provider()]+"\n"+fmt.Sprintf(w.About, host), width))
}

func (s *keyStep) hints() []keys.Hint { return []keys.Hint{s.hint(keys.Send, s.words.Key.Check)} }
