package tui

import (
	tea "charm.land/bubbletea/v2"

	"qwenaudio/config"
	"qwenaudio/tui/firstrun"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/ptt"
	"qwenaudio/tui/settings"
	"qwenaudio/tui/talk"
	"qwenaudio/tui/widget"
)

// reconfigured carries the options that new settings give.
type reconfigured Options

// welcome does what comes before the conversation.
func (m *root) welcome(mode ptt.Mode) {
	o := m.options
	for _, note := range o.Notes {
		m.talk.Note(note)
	}
	if o.Draft != "" {
		m.talk.Paste(o.Draft)
	}
	if o.FirstRun {
		m.page = firstrun.New(m.ctx, m.theme, m.text, m.keys, firstrun.Options{
			Home: o.Home, Config: o.Config, Devices: o.Devices, Mode: mode, Language: o.Language, Remote: o.remote(),
		})
	}
}

// firstRun is that flow while it is shown, and otherwise nil.
func (m *root) firstRun() *firstrun.Model {
	flow, _ := m.page.(*firstrun.Model)
	return flow
}

// routeSettings takes the messages about settings, and spreads any other.
func (m *root) routeSettings(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case talk.ShowSettings:
		m.settings.Open(msg.Usage)
		return m.show(m.settings)
	case settings.Changed:
		return m.reconfigure(msg.Config)
	case settings.Restart:
		m.restarting = true
		return tea.Quit
	case firstrun.Done:
		m.page = m.place
		for _, note := range msg.Notes {
			m.talk.Note(note)
		}
		return m.reconfigure(msg.Config)
	case reconfigured:
		return m.adopt(Options(msg))
	}
	return m.spread(msg)
}

func (m *root) reconfigure(settings *config.Config) tea.Cmd {
	m.settings.Applied(settings)
	reconfigure := m.options.Reconfigure
	return func() tea.Msg { return reconfigured(reconfigure(settings)) }
}

// adopt makes the running screen what it would be had it started with o.
func (m *root) adopt(o Options) tea.Cmd {
	bound, err := keys.Parse(o.Keys)
	if err != nil {
		return widget.Warn(err.Error())
	}
	mode, err := ptt.ParseMode(o.TalkMode)
	if err != nil {
		return widget.Warn(err.Error())
	}
	copy(m.keys, bound) // every view has this map
	if o.Config.Values.Get(config.LocalModels) != m.options.Config.Values.Get(config.LocalModels) {
		m.pickedSet = ""
	} else if m.pickedSet != "" {
		o.Choice.Set, o.Hello = m.pickedSet, o.UseSet(m.pickedSet)
	}
	if o.AudioMode != m.options.AudioMode {
		m.talk.UseAudioMode(o.AudioMode)
	}
	m.options = o
	m.talk.Reconfigure(o.Hello, mode)
	return m.tell(widget.Reconfigured{})
}
