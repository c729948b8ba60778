// Package memory is the Memory view: the documents, the lists, and the history of their changes.
package memory

import (
	"context"
	"errors"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/assets"
	"qwenaudio/internal/api"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/widget"
	"qwenaudio/tui/wire"
)

// A Gateway is the routes that the view calls. Its methods block.
type Gateway interface {
	Memory(context.Context) (api.Memory, error)
	MemoryChanges(context.Context) ([]api.MemoryChange, error)
	SeeMemory(context.Context) error
	EditMemory(context.Context, api.MemoryEdit) (api.MemoryChange, error)
	UndoMemory(ctx context.Context, id int) (api.MemoryChange, error)
	EraseMemory(context.Context, api.MemoryEdit) (api.Erasure, error)
	ProposeTidying(ctx context.Context, document string) (api.Tidying, error)
	AcceptTidying(context.Context, api.Tidying) (api.MemoryChange, error)
}

// Options are what the view works with.
type Options struct {
	Gateway  Gateway
	Language string
	// LocalFiles says that the gateway's documents are on this machine.
	LocalFiles bool
	// Pause is called before an editor takes the terminal.
	Pause func()
}

// words are the view's, in one language. Some are formats for package fmt.
type words struct {
	About, Empty map[string]string // by document
	Keys         map[keys.Action]string

	Title, Changes, Conversations, Results, Loading, Time string
	NoChanges, NoItems, NoMatch, Undone, Undoes           string
	Characters, Items, MoreLines, Part, Whole, Save       string
	Search, ListName, AddTo, Accept, TidyTitle, Drafting  string
	AskErase, AskTidy, NearlyFull                         string
	Saved, Forgot, Erased, Reverted, Tidied, Unchanged    string
	NoEntry, NoDocument, NoPlace, NothingToUndo, TooMany  string
	Remote, EditorFailed, StillStored                     string
}

// A Model is the Memory view.
type Model struct {
	ctx     context.Context
	options Options
	theme   *theme.Theme
	text    *assets.Text
	words   *words
	keys    keys.Map

	shown    bool
	looked   bool // a key was pressed in this visit, so the user is not just passing through
	loads    int  // how many were begun; only the last counts
	sections []section
	changes  []api.MemoryChange
	problem  string // why they could not be read, or the lists could not
	unseen   int
	// fresh holds the rows that were new at any time in this visit, as the gateway forgets that at once.
	fresh map[string]bool

	at   int // of sections
	rows *widget.List[row]
	top  int
	look look

	search   *widget.Input
	form     *form
	confirm  *widget.Confirm
	reader   *reader
	drafting context.CancelFunc // of a tidy-up
	busy     bool               // a change is on its way
	landOn   api.MemoryChange   // what to select after the next load
	refusal  string
	cursor   *tea.Cursor
}

type (
	loaded struct {
		load    int
		memory  api.Memory
		changes []api.MemoryChange
		err     error
	}
	// unseenCounted is how many changes by others the user has yet to look at.
	unseenCounted int
)

// New returns the view, which reads nothing until it is shown.
func New(ctx context.Context, t *theme.Theme, text *assets.Text, all keys.Map, o Options) *Model {
	return &Model{
		ctx: ctx, options: o, theme: t, text: text, keys: all, words: assets.Words[words]("memory", o.Language),
		fresh: map[string]bool{}, rows: widget.NewList(func(r row) string { return r.id }, row.searchText),
	}
}

// Show reads the files anew, since they may have been edited by hand.
func (m *Model) Show(shown bool) tea.Cmd {
	clear(m.fresh)
	m.shown, m.looked, m.refusal = shown, false, ""
	return m.refresh()
}

// Badge counts the changes that are new.
func (m *Model) Badge() string {
	if m.unseen == 0 {
		return ""
	}
	return m.theme.Good.Render(fmt.Sprintf("•%d", m.unseen))
}

// Update takes the line's news, and what comes of the view's commands.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case wire.Up:
		if !m.shown {
			return m.countUnseen
		}
		return m.refresh()
	case api.Event:
		if msg.Type != api.MemoryChanged {
			break
		}
		if !m.looked && msg.Change != nil && msg.Change.Author != api.ByUser {
			m.unseen++
		}
		return m.refresh()
	case tea.FocusMsg, widget.Reconfigured:
		return m.refresh()
	case unseenCounted:
		if !m.looked {
			m.unseen = int(msg)
		}
	case loaded:
		return m.take(msg)
	case changed:
		return m.finish(msg)
	case tidyWanted:
		return m.draftTidying(string(msg))
	case drafted:
		m.review(msg)
	}
	return nil
}

func (m *Model) countUnseen() tea.Msg {
	var count unseenCounted
	changes, _ := m.options.Gateway.MemoryChanges(m.ctx) // the view says what is wrong once it is opened
	for _, change := range changes {
		if change.New && change.Author != api.ByUser {
			count++
		}
	}
	return count
}

func (m *Model) refresh() tea.Cmd {
	if m.loads++; !m.shown {
		return nil
	}
	load, gateway := m.loads, m.options.Gateway
	return func() tea.Msg {
		memory, err := gateway.Memory(m.ctx)
		if err != nil {
			return loaded{load: load, err: err}
		}
		changes, err := gateway.MemoryChanges(m.ctx)
		if memory.Problem != "" {
			err = errors.Join(errors.New(memory.Problem), err)
		}
		return loaded{load, memory, changes, err}
	}
}

func (m *Model) take(result loaded) tea.Cmd {
	if result.load != m.loads {
		return nil
	}
	if m.problem = ""; result.err != nil {
		m.problem = result.err.Error()
	}
	if len(result.memory.Documents) == 0 {
		return nil
	}
	m.arrange(result.memory, result.changes)
	return m.see()
}

// see tells the gateway that nothing so far is new, once the user has looked.
func (m *Model) see() tea.Cmd {
	if !m.looked || len(m.sections) == 0 {
		return nil
	}
	m.unseen = 0
	return func() tea.Msg {
		_ = m.options.Gateway.SeeMemory(m.ctx) // at worst the same things are marked as new again
		return nil
	}
}
