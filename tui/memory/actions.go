package memory

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/api"
	"qwenaudio/internal/client"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/textfile"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/widget"
)

// mostErased is how many lines of a change may be erased at once, so that the question can name them all.
const mostErased = 3

// A form is an entry being written. It stays until the gateway has taken it, so a refusal loses nothing.
type form struct {
	input *widget.Input
	// edit lacks its New. With no place either, the input is for a new list's name.
	edit api.MemoryEdit
}

// changed is what came of a request to change something.
type changed struct {
	change api.MemoryChange
	done   string // to say if it worked
	caveat string // to leave on the screen if it worked
	form   *form
	err    error
}

func (m *Model) act(action keys.Action) tea.Cmd {
	r, _ := m.rows.Selected()
	gateway, undoKey := m.options.Gateway, m.keys.For(keys.InMemory).Key(keys.UndoChange, false)
	switch action {
	case keys.AddEntry:
		m.addTo(m.section().place)
	case keys.NewList:
		m.form = &form{input: widget.NewInput(m.theme, m.words.ListName, "")}
	case keys.EditEntry:
		m.form = &form{widget.NewInput(m.theme, m.words.Keys[action], ""), r.edit(r.Text, "", r.Line)}
		m.form.input.Set(unbulleted(r))
	case keys.ForgetEntry:
		return m.request(fmt.Sprintf(m.words.Forgot, undoKey), func() (api.MemoryChange, error) {
			return gateway.EditMemory(m.ctx, r.edit(r.Text, "", r.Line))
		})
	case keys.UndoChange:
		undone := *m.undoable()
		said := fmt.Sprintf(m.words.Reverted, m.nameOf(placeOf(undone)), undone.ID)
		return m.request(said, func() (api.MemoryChange, error) { return gateway.UndoMemory(m.ctx, undone.ID) })
	case keys.EraseEntry:
		m.askToErase(r)
	case keys.Tidy:
		return m.draftTidying(m.section().document)
	case keys.OpenEditor:
		return m.openEditor(m.section().file.Path)
	}
	return nil
}

// unbulleted is an entry without its plain bullet, which the gateway keeps through an edit.
func unbulleted(r row) string {
	if r.list != "" {
		return r.Text
	}
	return strings.TrimPrefix(r.Text, "- ")
}

func (m *Model) addTo(p place) {
	m.form = &form{widget.NewInput(m.theme, fmt.Sprintf(m.words.AddTo, m.nameOf(p)), ""), p.edit("", "", 0)}
}

func (m *Model) formKey(key tea.KeyPressMsg, action keys.Action) tea.Cmd {
	f, text := m.form, strings.TrimRight(m.form.input.Value(), " \n")
	switch {
	case action == keys.Stop, action == keys.Quit:
		m.form = nil
	case action != keys.Send:
		f.input.Key(key)
	case strings.TrimSpace(text) == "":
	case f.edit == api.MemoryEdit{}:
		m.addTo(place{list: plain.Line(text)})
	default:
		edit := f.edit
		edit.New = text
		return m.request(m.words.Saved, func() (api.MemoryChange, error) { return m.options.Gateway.EditMemory(m.ctx, edit) })
	}
	return nil
}

// request makes one change at a time, so that a key pressed twice does not act on rows that are out of date.
func (m *Model) request(done string, change func() (api.MemoryChange, error)) tea.Cmd {
	if m.busy {
		return nil
	}
	m.busy = true
	result := changed{done: done}
	if m.Typing() {
		result.form = m.form
	}
	return func() tea.Msg {
		if result.change, result.err = change(); result.change.ID == 0 {
			result.done = m.words.Unchanged
		}
		return result
	}
}

func (m *Model) finish(result changed) tea.Cmd {
	m.busy = false
	switch written := result.form != nil && result.form == m.form; {
	case written && client.Status(result.err) == http.StatusInsufficientStorage:
		document := m.form.edit.Document
		question := fmt.Sprintf(m.words.AskTidy, m.nameOf(place{document: document}))
		m.confirm = &widget.Confirm{Question: question, Do: widget.Send(tidyWanted(document))}
		return nil
	case result.err != nil:
		m.refusal = result.err.Error()
		return m.refresh()
	case written:
		m.form, m.landOn = nil, result.change
	}
	if m.refusal = result.caveat; result.done == "" {
		return m.refresh()
	}
	return tea.Batch(m.refresh(), widget.Inform(result.done))
}

// undoable is the selected change in the history. Elsewhere it is the last change that stands, or nil.
func (m *Model) undoable() *api.MemoryChange {
	if r, _ := m.rows.Selected(); m.inHistory() {
		if r.change != nil && r.change.Undone {
			return nil
		}
		return r.change
	}
	for i, change := range m.changes {
		gone := !slices.ContainsFunc(m.sections, func(s section) bool { return s.place == placeOf(change) })
		if !change.Undone && change.Undoes == 0 && (placeOf(change) == m.section().place || i == 0 && (gone || m.searchingAll())) {
			return &m.changes[i]
		}
	}
	return nil
}

// erasable is an entry, or what a change took away, or else what it added.
func erasable(r row) []string {
	if r.change == nil {
		return []string{r.Text}
	}
	worded := func(lines []string) []string {
		return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return strings.TrimSpace(line) == "" || strings.HasPrefix(line, "#") })
	}
	if removed := worded(r.change.Removed); len(removed) > 0 {
		return removed
	}
	return worded(r.change.Added)
}

func (m *Model) askToErase(r row) {
	lines := erasable(r)
	var quoted []string
	for _, line := range lines {
		quoted = append(quoted, quote(line))
	}
	m.confirm = &widget.Confirm{Question: fmt.Sprintf(m.words.AskErase, strings.Join(quoted, ", ")), Do: func() tea.Msg {
		result, holders := changed{done: m.words.Erased}, []string{}
		for _, line := range lines {
			erasure, err := m.options.Gateway.EraseMemory(m.ctx, r.edit(line, "", r.Line))
			result.err = errors.Join(result.err, err)
			for _, conversation := range erasure.Conversations {
				if title := quote(cmp.Or(conversation.Title, conversation.ID)); !slices.Contains(holders, title) {
					holders = append(holders, title)
				}
			}
		}
		if len(holders) > 0 {
			result.caveat = fmt.Sprintf(m.words.StillStored, plain.Clip(strings.Join(holders, ", "), 200))
		}
		return result
	}}
}

func quote(line string) string {
	return "“" + plain.Clip(strings.TrimPrefix(plain.Line(line), "- "), 60) + "”"
}

// openEditor gives the terminal to the user's editor. The gateway notices the edit when the view next reads.
func (m *Model) openEditor(path string) tea.Cmd {
	cmd := textfile.Editor(path)
	cmd.Stderr = os.Stdout // ours goes to the log
	m.options.Pause()
	return tea.ExecProcess(cmd, func(err error) tea.Msg {
		if err != nil {
			err = fmt.Errorf(m.words.EditorFailed, err)
		}
		return changed{err: err}
	})
}
