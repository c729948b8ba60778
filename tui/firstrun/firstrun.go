// Package firstrun is the flow that sets a newcomer up. It writes nothing until its last step, so one that is abandoned leaves no trace.
package firstrun

import (
	"context"
	"maps"
	"strings"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/assets"
	"qwenaudio/audio"
	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/ptt"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/widget"
	"qwenaudio/tui/wire"
)

// A Home is what the flow asks of the machine. Its methods block, so only commands call them.
type Home interface {
	// TryKey connects to the settings' cloud voice, and names what answered.
	TryKey(context.Context, config.Values) (answered string, err error)
	Devices(context.Context) []audio.Device
	// TryDevices uses the settings' devices until other settings are applied. It alone returns at once.
	TryDevices(config.Values)
	Agents(*config.Config) []api.Agent
	// Remember puts an entry in USER.md, in place of one that starts with any of the prefixes.
	Remember(ctx context.Context, entry string, prefixes []string) error
	// Finish writes the changes, marks the first run done, and returns the settings that result.
	Finish(config.Changes) (*config.Config, error)
}

// Options are what the flow works with.
type Options struct {
	Home     Home
	Config   *config.Config
	Devices  wire.Devices
	Mode     ptt.Mode
	Language string
	// Remote says that the voice, search and agents are a gateway's to choose.
	Remote bool
}

// Done asks the root model to close the flow, and to go on with Config.
type Done struct {
	Config *config.Config
	Notes  []string
}

// A step is one question. Its answer is the changes that it has put in the draft.
type step interface {
	title() string
	// enter prepares the step, and reports whether it has anything to ask.
	enter() (tea.Cmd, bool)
	key(tea.KeyPressMsg, keys.Action) tea.Cmd
	body(width, height int) []string
	hints() []keys.Hint
}

// A Model is the flow.
type Model struct {
	ctx     context.Context
	options Options
	theme   *theme.Theme
	text    *assets.Text
	words   *words
	keys    keys.Table

	steps   []step
	at      int
	answers map[step]config.Changes
	// input is that of the present step, if it has one, and cursor where it was drawn.
	input  *widget.Input
	cursor *tea.Cursor
	notes  map[step]string // for the conversation
	agents []api.Agent
	passed string // what the step before found, until the next key
}

// New returns the flow at its first step.
func New(ctx context.Context, t *theme.Theme, text *assets.Text, all keys.Map, o Options) *Model {
	m := &Model{
		ctx: ctx, options: o, theme: t, text: text, words: assets.Words[words]("firstrun", o.Language), keys: all.For(keys.InLists),
		answers: map[step]config.Changes{}, notes: map[step]string{},
	}
	m.steps = []step{&soundStep{Model: m}, &nameStep{Model: m}}
	if !o.Remote {
		voice := newVoiceStep(m)
		m.steps = []step{voice, &keyStep{Model: m, voice: voice}, newSearchStep(m), m.steps[0], newAgentStep(m), m.steps[1]}
	}
	return m
}

type agentsFound []api.Agent

// Init enters the first step, and looks for agents meanwhile.
func (m *Model) Init() tea.Cmd {
	return tea.Batch(m.goTo(0, 1), func() tea.Msg { return agentsFound(m.options.Home.Agents(m.options.Config)) })
}

// goTo enters the first step that has something to ask, from at on in a direction. The first and the last always have.
func (m *Model) goTo(at, direction int) tea.Cmd {
	if sound, ok := m.steps[m.at].(*soundStep); ok {
		sound.hush()
	}
	for m.at = at; ; m.at += direction {
		m.input, m.cursor = nil, nil
		if cmd, asks := m.steps[m.at].enter(); asks {
			return cmd
		}
	}
}

// answer ends the present step.
func (m *Model) answer(changes config.Changes) tea.Cmd {
	m.answers[m.steps[m.at]] = changes
	return m.goTo(m.at+1, 1)
}

// draft gathers the answers before the present step, and more on top of them.
func (m *Model) draft(more config.Changes) config.Changes {
	all := config.Changes{}
	for _, step := range m.steps[:m.at] {
		maps.Copy(all, m.answers[step])
	}
	maps.Copy(all, more)
	return all
}

// preview is the settings as the draft would leave them, under whatever wins over config.env.
func (m *Model) preview(more config.Changes) *config.Config {
	return m.options.Config.Preview(m.draft(more))
}

// Update takes the results of the flow's own commands, and the keyboard's other events.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	if found, ok := msg.(agentsFound); ok {
		m.agents = found
	}
	var cmds []tea.Cmd
	for _, step := range m.steps {
		if step, ok := step.(interface{ update(tea.Msg) tea.Cmd }); ok {
			cmds = append(cmds, step.update(msg))
		}
	}
	return tea.Batch(cmds...)
}

// Key takes a key press. Each step skips itself on Stop, but on the first that skips them all.
func (m *Model) Key(key tea.KeyPressMsg, _ keys.Action) tea.Cmd {
	m.passed = ""
	switch action := m.keys.Match(key.Key(), m.Typing()); {
	case action == keys.Quit:
		return tea.Quit
	case key.IsRepeat && (action == keys.Send || action == keys.Stop):
	case action == keys.Stop && m.at == 0:
		m.goTo(len(m.steps)-1, 1)
		return widget.Send(Done{m.options.Config, []string{m.words.Skipped}})
	case action == keys.PreviousView && m.at > 0:
		return m.goTo(m.at-1, -1)
	default:
		return m.steps[m.at].key(key, action)
	}
	return nil
}

// Typing reports an open input.
func (m *Model) Typing() bool { return m.input != nil }

// Paste goes to the open input.
func (m *Model) Paste(text string) {
	if m.input != nil {
		m.input.Paste(strings.TrimSpace(text))
	}
}

// Keyboard asks for the talk key's release where it is tested.
func (m *Model) Keyboard() tea.KeyboardEnhancements {
	_, on := m.steps[m.at].(*soundStep)
	return tea.KeyboardEnhancements{ReportEventTypes: on, ReportAllKeysAsEscapeCodes: on, ReportAssociatedText: on}
}
