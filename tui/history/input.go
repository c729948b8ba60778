package history

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/plain"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/widget"
)

// Scope names the keys that work now.
func (m *Model) Scope() keys.Scope {
	if m.confirm != nil {
		return keys.InQuestion
	}
	return keys.InHistory
}

// Typing reports that the search is open.
func (m *Model) Typing() bool { return m.search != nil }

// Paste goes to the search, which the next key runs.
func (m *Model) Paste(text string) {
	if m.search != nil {
		m.search.Paste(text)
	}
}

// Scroll takes the wheel.
func (m *Model) Scroll(lines int) { m.list.Wheel(lines) }

// Key takes a key press.
func (m *Model) Key(key tea.KeyPressMsg, action keys.Action) (cmd tea.Cmd) {
	m.refusal = ""
	r, selected := m.list.Selected()
	switch {
	case m.confirm != nil:
		m.confirm, cmd = m.confirm.Key(action)
		return cmd
	case m.search != nil:
		query := m.search.Value()
		m.search = m.search.FilterKey(key, action, func(typed string) { query = typed }, m.list.Move)
		return m.find(query)
	case m.list.Move(action), key.IsRepeat:
	case action == keys.Filter:
		m.search = widget.NewInput(m.theme, m.words.Search, "")
		m.search.Set(m.query)
	case action == keys.Stop && m.query != "":
		m.find("")
	case action == keys.Stop:
		return widget.Send(Close{})
	case !selected:
	case action == keys.Send:
		return widget.Send(Resume{r.ID})
	case action == keys.ExportConversation:
		return m.export(r.Conversation)
	case action == keys.DeleteConversation && r.ID == m.options.Current():
		return widget.Warn(m.words.IsOpen)
	case action == keys.DeleteConversation:
		m.confirm = &widget.Confirm{Question: fmt.Sprintf(m.words.AskDelete, plain.Clip(m.titleOf(r), 60)), Do: func() tea.Msg {
			return acted{m.words.Deleted, m.options.Gateway.DeleteConversation(m.ctx, r.ID)}
		}}
	}
	return nil
}

// Hints returns the keys that work now, the most useful first.
func (m *Model) Hints() []keys.Hint {
	table, w := m.keys.For(keys.InHistory), m.words
	back := table.Hint(keys.Stop, false, m.footer.Back)
	if m.search != nil || m.query != "" {
		back.Label = m.footer.Clear
	}
	switch {
	case m.confirm != nil:
		return m.confirm.Hints(m.keys, m.footer)
	case m.search != nil:
		return []keys.Hint{table.Hint(keys.Send, true, m.footer.Choose), back}
	case m.list.Len() == 0:
		return []keys.Hint{back}
	}
	return []keys.Hint{
		table.Hint(keys.Send, false, w.Resume), table.Hint(keys.Filter, false, w.Search),
		table.Hint(keys.ExportConversation, false, w.Export), table.Hint(keys.DeleteConversation, false, w.Delete), back,
	}
}
