package memory

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/api"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/transcript"
	"qwenaudio/tui/widget"
)

// A reader shows one thing whole: a document, a change, or a tidy-up to accept.
type reader struct {
	title   string
	draw    func(width int) []string
	tidying *api.Tidying

	pane widget.Pane
	look look
}

type (
	// tidyWanted names a document.
	tidyWanted string
	drafted    struct {
		ctx     context.Context
		tidying api.Tidying
		err     error
	}
)

var comments = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)<!--.*?-->`) })

func (m *Model) read() {
	r, selected := m.rows.Selected()
	if r.change != nil {
		m.reader = &reader{title: m.nameOf(r.place), draw: func(width int) []string { return m.drawChange(*r.change, width, true) }}
		return
	}
	for _, s := range m.sections {
		if !selected || s.place != r.place {
			continue
		}
		source := comments().ReplaceAllString(s.file.Content, "")
		if s.list != "" {
			var items []string
			for _, item := range s.rows {
				items = append(items, "- "+item.Text)
			}
			source = strings.Join(items, "\n")
		}
		m.reader = &reader{title: s.name, draw: func(width int) []string { return transcript.Markdown(m.theme, source, width) }}
	}
}

func (m *Model) readerKey(action keys.Action) tea.Cmd {
	switch r := m.reader; {
	case r.pane.Move(action):
	case action == keys.Yes:
		cmd := m.request(m.words.Tidied, func() (api.MemoryChange, error) { return m.options.Gateway.AcceptTidying(m.ctx, *r.tidying) })
		m.reader = nil
		return cmd
	case action == keys.Stop, action == keys.No, action == keys.Send && r.tidying == nil:
		m.reader = nil
	}
	return nil
}

func (m *Model) draftTidying(document string) tea.Cmd {
	ctx, cancel := context.WithCancel(m.ctx)
	m.drafting = cancel
	return func() tea.Msg {
		tidying, err := m.options.Gateway.ProposeTidying(ctx, document)
		return drafted{ctx, tidying, err}
	}
}

func (m *Model) stopDrafting() {
	m.drafting()
	m.drafting = nil
}

func (m *Model) review(d drafted) {
	if d.ctx.Err() != nil {
		return
	}
	if m.stopDrafting(); d.err != nil {
		m.refusal = d.err.Error()
		return
	}
	m.reader = &reader{
		title: fmt.Sprintf(m.words.TidyTitle, m.nameOf(place{document: d.tidying.Document})), tidying: &d.tidying,
		draw: func(width int) []string { return m.drawDiff(d.tidying.Diff, width) },
	}
}
