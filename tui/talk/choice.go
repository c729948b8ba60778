package talk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/ptt"
)

// A choice is what the user picked in place of the settings.
type choice struct {
	model, voice string
	provider     string // whose model it is, unless its name tells
}

func providers() []string {
	return []string{config.Local, config.DashScope, config.OpenAI, config.SpeechToSpeech}
}

// current describes the voice in use, or as much as is known of one that is not ready yet.
func (m *Model) current() api.Event {
	now := m.ready
	if m.switching {
		now = api.Event{Model: pick(m.choice.model == m.voice.Provider, "", m.choice.model), Voice: m.choice.voice}
	}
	now.Model, now.Voice = plain.Line(now.Model), plain.Line(now.Voice)
	now.ProviderLabel = plain.Line(cmp.Or(now.ProviderLabel, m.voice.Provider))
	if now.ProviderLabel == now.Model { // a server that chooses its own models
		now.ProviderLabel = ""
	}
	return now
}

// names returns what /model or /voice is set to, and what else it takes.
func (m *Model) names(command string) (current string, others []string) {
	now, offered := m.current(), m.ready.Voices
	if current = now.Voice; command == keys.ModelCommand {
		current, offered = now.Model, slices.Concat(m.ready.Models, providers())
	}
	for _, name := range offered {
		if name = plain.Line(name); name != current && !slices.Contains(others, name) {
			others = append(others, name)
		}
	}
	return current, others
}

// choose carries out /model or /voice.
func (m *Model) choose(command, name string) {
	current, others := m.names(command)
	next := m.choice
	switch {
	case name == "" || name == current && m.voice.State == api.Connected:
		m.showChoices(command, current, others)
		return
	case command == keys.VoiceCommand:
		next.voice = name
	default:
		next = choice{model: name, provider: m.voice.Provider}
	}
	m.switchTo(next)
}

func (m *Model) showChoices(command, current string, others []string) {
	text := &m.text.Talk
	choices := fmt.Sprintf(text.NoChoices, command)
	if len(others) > 0 {
		choices = fmt.Sprintf(text.Choices, command, strings.Join(others, ", "))
	}
	if current != "" {
		choices = fmt.Sprintf(text.Current[command], current) + "\n" + choices
	}
	m.transcript.Note(choices)
	m.transcript.Follow()
}

// UseLocal goes over to the local voice, with the set of models that hello selects.
func (m *Model) UseLocal(hello api.Hello) {
	m.options.Hello = hello
	m.switchTo(choice{model: config.Local})
}

func (m *Model) switchTo(next choice) {
	m.Interrupt()
	if m.voice.State == api.Connected {
		m.before = m.choice
	}
	m.choice, m.switching, m.wasReady, m.failed = next, true, false, false
	m.voice = api.Event{}
	m.transcript.Follow()
	m.greet()
}

func (m *Model) greet() {
	hello := m.options.Hello
	hello.RealtimeProvider, hello.RealtimeModel, hello.RealtimeVoice = m.choice.provider, m.choice.model, m.choice.voice
	m.line.Greet(hello)
}

// Reconfigure goes on with new settings, and with the keys as they are now bound.
// A setting that names a voice replaces what /model and /voice chose.
func (m *Model) Reconfigure(hello api.Hello, mode ptt.Mode) {
	m.Interrupt()
	m.keys, m.options.Mode = m.allKeys.For(keys.InTalk), mode
	m.talkKey.SetMode(mode)
	was, now := config.Values(m.options.Hello.Settings), config.Values(hello.Settings)
	m.options.Hello = hello
	differs := func(setting *config.Setting) bool { return was.Get(setting) != now.Get(setting) }
	if was.Provider() != now.Provider() || slices.ContainsFunc([]*config.Setting{config.RealtimeModel, config.RealtimeVoice, config.OmniVoice}, differs) {
		m.switchTo(choice{})
		m.before = choice{}
	} else {
		m.greet()
	}
}

// canUndo reports that the voice has failed since a switch, without ever answering.
func (m *Model) canUndo() bool {
	return m.link == connected && m.voice.State == api.Unavailable && m.choice != m.before
}

func (m *Model) voiceReady(e api.Event) {
	switched := m.switching
	m.ready, m.wasReady, m.switching = e, true, false
	if now := m.current(); switched {
		parts := slices.DeleteFunc([]string{now.Model, now.Voice, now.ProviderLabel}, func(part string) bool { return part == "" })
		m.transcript.Note(fmt.Sprintf(m.text.Talk.Switched, strings.Join(parts, " · ")))
	}
}
