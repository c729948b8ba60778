package talk

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/attach"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/tmux"
	"qwenaudio/tui/theme"
)

const previewLines = 9

// A preview shows what the draft's @pane, @clipboard and @diff hold. A typed message takes nothing that it has not shown.
type preview struct {
	draft   string // for which sources holds
	sources []attach.Source
	captured
	// checked says that Send found something else than was shown, and showed that instead. The next takes it
	// without another look, or a pane that never rests could not be sent.
	checked bool
}

// captured is what some sources held.
type captured struct {
	quotes []attach.Quote
	err    error
}

func (c captured) known() bool { return c.quotes != nil || c.err != nil }

// previewed is the result of a look at sources.
type previewed struct {
	sources []attach.Source
	captured
}

// mentions is the text whose mentions go with the next turn, or with the present recording.
func (m *Model) mentions() string { return m.composer.Typed() + m.hotkey.mentions() }

// followDraft looks at a source as soon as the draft names it.
func (m *Model) followDraft() tea.Cmd {
	p, draft := &m.preview, m.mentions()
	if draft == p.draft {
		return nil
	}
	p.draft, p.checked = draft, false
	if !strings.Contains(draft, "@") {
		*p = preview{draft: draft}
		return nil
	}
	sources := attach.Sources(draft)
	if slices.Equal(sources, p.sources) {
		return nil
	}
	*p = preview{draft: draft, sources: sources}
	ctx, place := m.options.Context, m.hotkey.place()
	return func() tea.Msg { return capture(ctx, sources, place) }
}

func capture(ctx context.Context, sources []attach.Source, place tmux.Place) previewed {
	quotes, err := attach.Capture(ctx, sources, place)
	return previewed{sources, captured{quotes, err}}
}

func (m *Model) takePreview(look previewed) {
	if slices.Equal(look.sources, m.preview.sources) && !m.preview.known() {
		m.preview.captured = look.captured
	}
}

// previewView leaves a line of height free. The quotes share the rest.
func (m *Model) previewView(height int) (lines []string) {
	t, p := m.theme, &m.preview
	width, _ := m.split(m.width)
	if p.err != nil {
		return theme.Hang(" ", theme.Wrap(t.Warning, "! "+plain.Line(lang.Text(p.err.Error())), width-2))
	}
	for _, quote := range p.quotes {
		lines = append(lines, " "+t.Accent.Render(theme.Clip("+ "+quote.Describe(len(p.quotes)), width-2)))
		for _, line := range quote.Preview(max(min((height-1)/len(p.quotes)-1, previewLines), 0)) {
			lines = append(lines, " "+t.Faint.Render("│ ")+t.Muted.Render(theme.Clip(line, width-4)))
		}
	}
	return lines[:min(len(lines), height)]
}
