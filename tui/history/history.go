// Package history is the list of stored conversations.
package history

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/assets"
	"qwenaudio/internal/api"
	"qwenaudio/internal/safefile"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/widget"
	"qwenaudio/tui/wire"
)

const mostPassages = 50

// Requests that are made of the root model.
type (
	// Open shows the list.
	Open struct{}
	// Close goes back to where it was opened from.
	Close struct{}
	// Resume goes on with a conversation.
	Resume struct{ ID string }
)

// A Gateway is the routes that the view calls. Its methods block.
type Gateway interface {
	Conversations(context.Context) ([]api.Conversation, error)
	Search(context.Context, api.Search) (api.Recollections, error)
	ExportConversation(ctx context.Context, id string) (string, error)
	DeleteConversation(ctx context.Context, id string) error
}

// Options are what the view works with.
type Options struct {
	Gateway  Gateway
	Language string
	// Directory is where exports go.
	Directory string
	// Current returns the id of the conversation that is open.
	Current func() string
}

// words are the view's, in one language. Some are formats for package fmt.
type words struct {
	Title, Loading, Empty, NoMatch, Untitled, Current, Time, Turns string
	Search, Resume, Export, Delete                                 string
	AskDelete, Deleted, Exported, IsOpen                           string
}

// A Model is the view.
type Model struct {
	ctx     context.Context
	options Options
	theme   *theme.Theme
	footer  *assets.FooterText
	words   *words
	keys    keys.Map

	shown, loaded bool
	all           []api.Conversation
	query         string
	passages      []api.Recollection // those that match the query
	list          *widget.List[row]

	search  *widget.Input
	confirm *widget.Confirm
	refusal string
	cursor  *tea.Cursor
}

// A row is a conversation, with its best match if that is why it is listed.
type row struct {
	api.Conversation
	passage string
}

type (
	listed struct {
		conversations []api.Conversation
		err           error
	}
	searched struct {
		query string
		found api.Recollections
		err   error
	}
	// acted is what came of an export or a deletion.
	acted struct {
		done string
		err  error
	}
)

// New returns the view, which reads nothing until it is shown.
func New(ctx context.Context, t *theme.Theme, footer *assets.FooterText, all keys.Map, o Options) *Model {
	return &Model{
		ctx: ctx, options: o, theme: t, footer: footer, keys: all, words: assets.Words[words]("history", o.Language),
		list: widget.NewList(func(r row) string { return r.ID }, nil),
	}
}

// Show starts afresh.
func (m *Model) Show(shown bool) tea.Cmd {
	m.shown, m.loaded, m.all, m.search, m.confirm, m.refusal = shown, false, nil, nil, nil, ""
	m.find("")
	return m.refresh()
}

// Badge is empty, as the view has no tab.
func (*Model) Badge() string { return "" }

func (m *Model) refresh() tea.Cmd {
	if !m.shown {
		return nil
	}
	return func() tea.Msg {
		conversations, err := m.options.Gateway.Conversations(m.ctx)
		return listed{conversations, err}
	}
}

// Update takes the line's news, and what comes of the view's commands.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	var err error
	switch msg := msg.(type) {
	case wire.Up:
		return m.refresh()
	case listed:
		m.all, m.loaded, err = msg.conversations, true, msg.err
		m.fill()
	case searched:
		if msg.query == m.query {
			m.passages, m.refusal, err = msg.found.Results, strings.Join(msg.found.Warnings, "\n"), msg.err
			m.fill()
		}
	case acted:
		if err = msg.err; err == nil {
			return tea.Batch(widget.Inform(msg.done), m.refresh())
		}
	}
	if err != nil {
		m.refusal = err.Error()
	}
	return nil
}

// find narrows the list by title at once, and asks the gateway for matches in all that was said.
func (m *Model) find(query string) tea.Cmd {
	if query = strings.TrimSpace(query); query == m.query && query != "" {
		return nil
	}
	m.query = query
	m.fill()
	m.list.Move(keys.FirstRow)
	if query == "" {
		m.passages = nil
		return nil
	}
	return func() tea.Msg {
		found, err := m.options.Gateway.Search(m.ctx, api.Search{Words: query, Kind: api.InConversation, Limit: mostPassages})
		return searched{query, found, err}
	}
}

func (m *Model) fill() {
	var rows []row
	query, others := strings.ToLower(m.query), map[string]api.Conversation{}
	for _, c := range m.all {
		if strings.Contains(strings.ToLower(c.Title), query) {
			rows = append(rows, row{Conversation: c})
		} else {
			others[c.ID] = c
		}
	}
	for _, passage := range m.passages {
		if c, ok := others[passage.Source]; ok {
			rows = append(rows, row{c, passage.Text})
			delete(others, c.ID)
		}
	}
	m.list.Set(rows)
}

// export writes a new file, and never over one that is there.
func (m *Model) export(c api.Conversation) tea.Cmd {
	return func() tea.Msg {
		markdown, err := m.options.Gateway.ExportConversation(m.ctx, c.ID)
		if err != nil {
			return acted{err: err}
		}
		stem := "conversation-" + time.UnixMilli(c.CreatedAt).Format("2006-01-02-1504")
		for name, copies := stem+".md", 2; ; name, copies = fmt.Sprintf("%s-%d.md", stem, copies), copies+1 {
			if err := safefile.Create(filepath.Join(m.options.Directory, name), []byte(markdown)); !errors.Is(err, fs.ErrExist) {
				return acted{fmt.Sprintf(m.words.Exported, "./"+name), err}
			}
		}
	}
}
