package memory

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/tui/history"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/widget"
)

// Scope names the keys that work now.
func (m *Model) Scope() keys.Scope {
	if m.confirm != nil || m.reader != nil && m.reader.tidying != nil {
		return keys.InQuestion
	}
	return keys.InMemory
}

// input is the one that has the keys, or nil. A form waits behind the tidy-up that makes room for it.
func (m *Model) input() *widget.Input {
	switch {
	case m.confirm != nil, m.reader != nil, m.drafting != nil:
		return nil
	case m.form != nil:
		return m.form.input
	}
	return m.search
}

// Typing reports an open input.
func (m *Model) Typing() bool { return m.input() != nil }

// Paste goes to the open input, if there is one.
func (m *Model) Paste(text string) {
	if input := m.input(); input != nil {
		if input.Paste(text); input == m.search {
			m.filter(input.Value())
		}
	}
}

// Scroll takes the wheel.
func (m *Model) Scroll(lines int) {
	if m.reader != nil {
		m.reader.pane.Scroll(lines)
	} else {
		m.rows.Wheel(lines)
	}
}

// Key takes a key press.
func (m *Model) Key(key tea.KeyPressMsg, action keys.Action) (cmd tea.Cmd) {
	if !m.looked {
		m.looked = true
		return tea.Batch(m.see(), m.Key(key, action))
	}
	m.refusal = ""
	switch {
	case m.confirm != nil:
		m.confirm, cmd = m.confirm.Key(action)
		return cmd
	case m.drafting != nil:
		if action == keys.Stop {
			m.stopDrafting()
		}
	case m.reader != nil:
		return m.readerKey(action)
	case m.form != nil:
		return m.formKey(key, action)
	case m.search != nil:
		m.search = m.search.FilterKey(key, action, m.filter, m.rows.Move)
	case m.rows.Move(action):
	case !key.IsRepeat:
		return m.command(action)
	}
	return nil
}

func (m *Model) command(action keys.Action) tea.Cmd {
	switch {
	case action == keys.Stop && m.rows.Query() != "":
		m.filter("")
	case action == keys.Stop:
		return widget.Send(widget.Back{})
	case action == keys.Conversations:
		return widget.Send(history.Open{})
	case len(m.sections) == 0:
	case action == keys.Left:
		m.turn(-1)
	case action == keys.Right:
		m.turn(1)
	case action == keys.Filter:
		m.search = widget.NewInput(m.theme, m.words.Search, "")
		m.search.Set(m.rows.Query())
	case action == keys.Send:
		m.read()
	case m.obstacle(action) != "":
		return widget.Warn(m.obstacle(action))
	default:
		return m.act(action)
	}
	return nil
}

// obstacle says why an action cannot be taken now.
func (m *Model) obstacle(action keys.Action) string {
	r, selected := m.rows.Selected()
	here, w := m.section(), m.words
	onFile := action == keys.OpenEditor || action == keys.Tidy
	switch {
	case action == keys.AddEntry && (m.inHistory() || m.searchingAll()):
		return w.NoPlace
	case (action == keys.EditEntry || action == keys.ForgetEntry) && (!selected || r.change != nil), action == keys.EraseEntry && !selected:
		return w.NoEntry
	case action == keys.EraseEntry && (len(erasable(r)) == 0 || len(erasable(r)) > mostErased):
		return fmt.Sprintf(w.TooMany, mostErased)
	case action == keys.UndoChange && m.undoable() == nil:
		return w.NothingToUndo
	case onFile && (here.document == "" || m.searchingAll()):
		return w.NoDocument
	case action == keys.OpenEditor && !m.options.LocalFiles:
		return w.Remote
	}
	return ""
}

// Hints returns the keys that work now, the most useful first.
func (m *Model) Hints() []keys.Hint {
	table, w, footer := m.keys.For(keys.InMemory), m.words, &m.text.Footer
	back := table.Hint(keys.Stop, false, footer.Back)
	switch {
	case m.confirm != nil:
		return m.confirm.Hints(m.keys, footer)
	case m.drafting != nil:
		return []keys.Hint{table.Hint(keys.Stop, false, footer.Cancel)}
	case m.reader != nil && m.reader.tidying != nil:
		answers := m.keys.For(keys.InQuestion)
		return []keys.Hint{answers.Hint(keys.Yes, false, w.Accept), answers.Hint(keys.No, false, footer.Discard), table.Arrows(footer.Scroll)}
	case m.reader != nil:
		return []keys.Hint{back, table.Arrows(footer.Scroll)}
	case m.form != nil:
		return []keys.Hint{table.Hint(keys.Send, true, w.Save), table.Hint(keys.Stop, true, footer.Cancel)}
	case m.search != nil:
		return []keys.Hint{table.Hint(keys.Send, true, footer.Choose), table.Hint(keys.Stop, true, footer.Clear)}
	case len(m.sections) == 0:
		return []keys.Hint{back}
	}
	hints := []keys.Hint{table.Sideways(w.Part)}
	if m.rows.Query() != "" {
		hints = append(hints, table.Hint(keys.Stop, false, footer.Clear))
	}
	for _, action := range []keys.Action{
		keys.AddEntry, keys.EditEntry, keys.ForgetEntry, keys.UndoChange, keys.Filter, keys.OpenEditor,
		keys.EraseEntry, keys.Conversations, keys.Tidy, keys.NewList,
	} {
		if m.obstacle(action) == "" {
			hints = append(hints, table.Hint(action, false, w.Keys[action]))
		}
	}
	return append(hints, table.Hint(keys.Send, false, w.Whole))
}
