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
func (m *Model) Scroll(lines int) { m.list.Scroll(max(min(lines, 1), -1)) }

// Key takes a key press.
func (m *Model) Key(key tea.KeyPressMsg, action keys.Action) tea.Cmd {
	m.refusal = ""
	r, selected := m.list.Selected()
	switch {
	case m.confirm != nil:
		cmd, answered := m.confirm.Key(action)
		if answered {
			m.confirm = nil
		}
		return cmd
	case m.search != nil:
		return m.searchKey(key, action)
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

func (m *Model) searchKey(key tea.KeyPressMsg, action keys.Action) tea.Cmd {
	search := m.search
	switch action {
	case keys.Stop, keys.Quit:
		m.search = nil
		return m.find("")
	case keys.Send:
		m.search = nil
	case keys.Previous, keys.Next, keys.PageUp, keys.PageDown:
		m.list.Move(action)
	default:
		search.Key(key)
	}
	return m.find(search.Value())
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
