// Package settings is the Settings view: why each setting has its value, changing it, and what the models have used.
package settings

import (
	"context"
	"fmt"
	"maps"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/assets"
	"qwenaudio/config"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/onboard"
	"qwenaudio/internal/usage"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/widget"
)

// A Home keeps the settings. Its methods block, so only commands call them.
type Home interface {
	Reload() *config.Config
	// Save checks a value and writes it to config.env. An empty one removes its key.
	Save(key, value string) error
	// Choices lists what this machine or the provider offers for a setting that also takes other values.
	Choices(context.Context, config.Values, *config.Setting) []Choice
	Usage() ([]usage.Total, error)
}

// A Choice is a value to pick, with a word about it.
type Choice struct {
	Value, Note string
	// Missing models have yet to be downloaded.
	Missing bool
}

// Options are what the view works with.
type Options struct {
	Home Home
	// Config is what the program started with.
	Config   *config.Config
	Language string
	// Remote says that the gateway has settings of its own.
	Remote bool
}

// Requests that the view makes of the root model.
type (
	// Changed asks for settings to be put into effect.
	Changed struct{ Config *config.Config }
	// Restart asks for the program and its gateway to start again.
	Restart struct{}
)

type (
	// loaded follows a look at the files, and the change of key if there was one.
	loaded struct {
		config *config.Config
		key    string
	}
	refused struct{ err error }
)

// A Model is the view.
type Model struct {
	ctx     context.Context
	options Options
	theme   *theme.Theme
	footer  *assets.FooterText
	keys    keys.Map
	words   *words

	// config is as last read. It is applied too, unless it has problems.
	config, applied *config.Config
	list            *widget.List[row]
	ledger          ledger

	search  *widget.Input
	edit    *edit
	confirm *widget.Confirm
	refusal string
	warning string // about the last change, until the next key
	cursor  *tea.Cursor
}

// New returns the view, which reads nothing until it is shown.
func New(ctx context.Context, t *theme.Theme, footer *assets.FooterText, all keys.Map, o Options) *Model {
	m := &Model{ctx: ctx, options: o, theme: t, footer: footer, keys: all, config: o.Config, applied: o.Config}
	m.list = widget.NewList(row.id, m.searchText)
	return m
}

// Open chooses the part that Show will show.
func (m *Model) Open(usage bool) { m.ledger.shown = usage }

// Applied notes the settings that are now in effect.
func (m *Model) Applied(settings *config.Config) {
	if m.applied = settings; len(settings.Problems) == 0 { // otherwise they are not all that the files say
		m.config = settings
	}
}

// Show reads the files again, as they may have been edited.
func (m *Model) Show(shown bool) tea.Cmd {
	if !shown {
		return nil
	}
	if m.words == nil {
		m.words = assets.Words[words]("settings", m.options.Language)
	}
	m.list.Set(m.rows())
	return tea.Batch(m.countUsage(), func() tea.Msg { return loaded{config: m.options.Home.Reload()} })
}

// Update takes the results of the view's own commands.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case loaded:
		return m.take(msg)
	case refused:
		m.refusal = msg.err.Error()
	case offered:
		m.offer(msg)
	case counted:
		m.ledger.take(msg)
	}
	return nil
}

func (m *Model) take(news loaded) tea.Cmd {
	m.config = news.config
	m.list.Set(m.rows())
	var cmds []tea.Cmd
	usable, held := m.usable()
	if problems := m.config.Problems; len(problems) > 0 {
		format := m.words.Kept
		if held {
			format = m.words.Held
		}
		m.warning = fmt.Sprintf(format, lang.Text(problems[0].Error()))
	}
	if !maps.Equal(usable.Values, m.applied.Values) || !maps.Equal(usable.Environment, m.applied.Environment) {
		cmds = append(cmds, widget.Send(Changed{usable}))
	}
	if news.key != "" {
		m.edit = nil
		cmds = append(cmds, m.report(news.key))
	}
	return tea.Batch(cmds...)
}

func (m *Model) save(key, value string) tea.Cmd {
	return func() tea.Msg {
		if err := m.options.Home.Save(key, value); err != nil {
			return refused{err}
		}
		return loaded{m.options.Home.Reload(), key}
	}
}

// report says what a change that was saved has done.
func (m *Model) report(key string) tea.Cmd {
	setting, reach := config.Find(key), onboard.ReachOf(m.config.Values)
	switch place := m.config.Overrider(key); {
	case place != "":
		m.warning = fmt.Sprintf(m.words.Overridden, m.place(m.config.Sources[setting], place))
	case len(m.config.Problems) > 0:
	case setting == nil:
		return widget.Inform(m.words.Removed)
	case setting == config.Provider && reach.Text == onboard.Here && reach.Memory != onboard.Here && reach.Memory != onboard.Off:
		m.warning = fmt.Sprintf(m.words.MemoryLeaves, reach.Memory)
	case m.waits(setting):
		m.askToRestart()
	case effectOf(setting) == later:
		return widget.Inform(m.words.SavedForLater)
	default:
		return widget.Inform(m.words.Saved)
	}
	return nil
}

func (m *Model) askToRestart() {
	question := m.words.AskRestart
	switch started := m.options.Config.Values; {
	case started.Get(config.GatewayURL) != m.config.Values.Get(config.GatewayURL):
		question = m.words.AskRestartElsewhere
	case !m.options.Remote && !m.config.Values.On(config.StoreConversations):
		question = m.words.AskRestartUnstored
	}
	m.confirm = &widget.Confirm{Question: question, Do: widget.Send(Restart{})}
}

// Badge marks changes that wait for a restart.
func (m *Model) Badge() string {
	if m.needsRestart() {
		return m.theme.Warning.Render("↻")
	}
	return ""
}
