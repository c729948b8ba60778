package settings

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/tui/keys"
	"qwenaudio/tui/widget"
)

// Scope names the keys that work now.
func (m *Model) Scope() keys.Scope {
	if m.confirm != nil {
		return keys.InQuestion
	}
	return keys.InSettings
}

// Typing reports an open input.
func (m *Model) Typing() bool { return m.input() != nil }

func (m *Model) input() *widget.Input {
	if m.edit != nil {
		return m.edit.input
	}
	return m.search
}

// Paste goes to the open input.
func (m *Model) Paste(text string) {
	switch {
	case m.search != nil:
		m.search.Paste(text)
		m.list.Filter(m.search.Value())
	case m.Typing():
		m.edit.input.Paste(text)
		m.hidePassword()
	}
}

// Scroll takes the wheel.
func (m *Model) Scroll(lines int) {
	switch {
	case m.ledger.shown:
		m.ledger.pane.Scroll(lines)
	case m.edit == nil && m.confirm == nil:
		m.list.Wheel(lines)
	case m.edit != nil && m.edit.picker != nil:
		m.edit.picker.Wheel(lines)
	}
}

// Key takes a key press.
func (m *Model) Key(key tea.KeyPressMsg, action keys.Action) (cmd tea.Cmd) {
	m.refusal, m.warning = "", ""
	switch {
	case m.confirm != nil:
		m.confirm, cmd = m.confirm.Key(action)
		return cmd
	case m.edit != nil:
		return m.editKey(key, action)
	case m.search != nil:
		m.search = m.search.FilterKey(key, action, m.narrow, m.list.Move)
	case action == keys.Left, action == keys.Right:
		m.ledger.shown = !m.ledger.shown
		return m.countUsage()
	case action == keys.Stop && (m.ledger.shown || m.list.Query() == ""):
		return widget.Send(widget.Back{})
	case m.ledger.shown:
		m.ledger.pane.Move(action)
	case m.list.Move(action), key.IsRepeat:
	default:
		return m.listKey(action)
	}
	return nil
}

func (m *Model) listKey(action keys.Action) tea.Cmd {
	r, selected := m.list.Selected()
	switch {
	case action == keys.Filter:
		m.search = widget.NewInput(m.theme, m.words.Search, "")
		m.search.Set(m.list.Query())
	case action == keys.Stop:
		m.list.Filter("")
	case action == keys.Restart && m.needsRestart():
		m.askToRestart()
	case action == keys.Restart:
		return widget.Warn(m.words.NoRestart)
	case !selected, action != keys.Send && action != keys.Unset:
	case r.theirs:
		return widget.Warn(m.words.NotOurs)
	case action == keys.Send && r.idle != nil:
		return widget.Warn(m.words.IsIdle)
	case action == keys.Send:
		return m.begin(r)
	case !r.inFile(m.config):
		return widget.Warn(m.words.NotInFile)
	default:
		m.confirm = &widget.Confirm{Question: fmt.Sprintf(m.words.AskUnset, r.Name), Do: m.save(r.Name, "")}
	}
	return nil
}

// narrow goes to the best match, unless the search is over.
func (m *Model) narrow(query string) {
	if m.list.Filter(query); query != "" {
		m.list.Move(keys.FirstRow)
	}
}

// Hints returns the keys that work now, the most useful first.
func (m *Model) Hints() []keys.Hint {
	table, w := m.keys.For(keys.InSettings), m.words
	hint := func(action keys.Action, label string) keys.Hint { return table.Hint(action, m.Typing(), label) }
	switch {
	case m.confirm != nil:
		return m.confirm.Hints(m.keys, m.footer)
	case m.edit != nil && m.edit.picker != nil:
		return []keys.Hint{hint(keys.Send, w.Save), table.Arrows(m.footer.Choose), hint(keys.Stop, m.footer.Cancel)}
	case m.edit != nil:
		return []keys.Hint{hint(keys.Send, w.Save), hint(keys.Stop, m.footer.Cancel)}
	case m.search != nil:
		return []keys.Hint{hint(keys.Send, m.footer.Choose), hint(keys.Stop, m.footer.Clear)}
	case m.ledger.shown:
		return []keys.Hint{table.Sideways(w.ToSettings), table.Arrows(m.footer.Scroll), hint(keys.Stop, m.footer.Back)}
	}
	var hints []keys.Hint
	if m.needsRestart() {
		hints = append(hints, hint(keys.Restart, w.Restart))
	}
	r, selected := m.list.Selected()
	if selected && r.idle == nil && !r.theirs {
		hints = append(hints, hint(keys.Send, w.Change))
	}
	if hints = append(hints, hint(keys.Filter, w.Search)); selected && !r.theirs && r.inFile(m.config) {
		hints = append(hints, hint(keys.Unset, w.Unset))
	}
	if m.list.Query() != "" {
		return append(hints, hint(keys.Stop, m.footer.Clear))
	}
	return append(hints, table.Sideways(w.ToUsage), hint(keys.Stop, m.footer.Back))
}
