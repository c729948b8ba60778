package settings

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/config"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/widget"
)

// another is the picker's choice that leads to the input. No value can hold it.
const another = "\x00"

// An edit is the change of one setting. It has a picker or an input.
type edit struct {
	row    row
	picker *widget.List[Choice]
	input  *widget.Input
}

type offered struct {
	to      *edit
	choices []Choice
}

func (m *Model) begin(r row) tea.Cmd {
	e, values := &edit{row: r}, m.config.Values
	m.edit = e
	switch fixed := r.Setting.Choices(); {
	case r.Setting.Secret:
		m.openInput()
	case fixed != nil:
		var choices []Choice
		for _, value := range fixed {
			choices = append(choices, Choice{Value: value})
		}
		m.openPicker(choices)
	default:
		// Keys that are typed during the search go to the input, and keep it open.
		m.openInput()
		return func() tea.Msg { return offered{e, m.options.Home.Choices(m.ctx, values, r.Setting)} }
	}
	return nil
}

func (m *Model) offer(news offered) {
	if e := m.edit; e == news.to && len(news.choices) > 0 && e.input.Value() == m.draft(e.row) {
		m.openPicker(append(news.choices, Choice{Value: another}))
	}
}

// draft is the value that the user set, unless it must stay hidden.
func (m *Model) draft(r row) string {
	if r.Layer == config.DefaultLayer || r.Value != m.config.Values.Get(r.Setting) {
		return ""
	}
	return r.Value
}

func (m *Model) openPicker(choices []Choice) {
	e, current := m.edit, m.draft(m.edit.row)
	if !slices.ContainsFunc(choices, func(c Choice) bool { return c.Value == current }) && current != "" {
		choices = slices.Insert(choices, 0, Choice{Value: current})
	}
	value := func(c Choice) string { return c.Value }
	e.picker, e.input = widget.NewList(value, value), nil
	e.picker.Set(slices.Insert(choices, 0, Choice{Note: e.row.Setting.Default}))
	e.picker.Select(current)
}

func (m *Model) openInput() {
	e, r := m.edit, m.edit.row
	hidden := r.Setting.Secret || r.Value != m.config.Values.Get(r.Setting)
	placeholder := m.words.EmptyUnsets
	if hidden {
		placeholder = m.words.EmptyKeeps
	}
	e.picker, e.input = nil, widget.NewInput(m.theme, "", placeholder)
	e.input.Secret = hidden
	e.input.Set(m.draft(r))
}

func (m *Model) editKey(key tea.KeyPressMsg, action keys.Action) tea.Cmd {
	switch e := m.edit; {
	case action == keys.Stop, action == keys.Quit:
		m.edit = nil
	case action == keys.Send && !key.IsRepeat:
		return m.submit()
	case e.picker != nil:
		e.picker.Move(action)
	default:
		e.input.Key(key)
		m.hidePassword()
	}
	return nil
}

// hidePassword masks an address from the moment that it is seen to hold credentials.
func (m *Model) hidePassword() {
	if _, hid := config.WithoutCredentials(m.edit.input.Value()); hid {
		m.edit.input.Secret = true
	}
}

func (m *Model) submit() tea.Cmd {
	e := m.edit
	if e.picker == nil {
		if e.input.Secret && strings.TrimSpace(e.input.Value()) == "" {
			m.edit = nil
			return nil
		}
		return m.save(e.row.Name, e.input.Value())
	}
	choice, _ := e.picker.Selected()
	if choice.Value == another {
		m.openInput()
		return nil
	}
	return m.save(e.row.Name, choice.Value)
}
