package settings

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/usage"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/widget"
)

const usageDays = 30

// A ledger is the part of the view that shows usage.
type ledger struct {
	shown bool
	pane  widget.Pane
	*counted
}

type counted struct {
	totals []usage.Total
	today  time.Time
	err    error
}

func (l *ledger) take(news counted) { l.counted = &news }

func (m *Model) countUsage() tea.Cmd {
	if !m.ledger.shown || m.options.Remote {
		return nil
	}
	return func() tea.Msg {
		all, err := m.options.Home.Usage()
		today := time.Now()
		return counted{usage.Last(all, usageDays, today), today, err}
	}
}

func (m *Model) usageBox(width, height int) []string {
	t, l := m.theme, &m.ledger
	lines := l.pane.View(m.usageLines(width-widget.BoxInset), height-2)
	box := widget.Box{Border: t.Accent, Title: m.title(), Note: t.Muted.Render(fmt.Sprintf(m.words.Days, usageDays)), Extent: l.pane.Extent}
	return box.Draw(lines, width, height)
}

// usageLines puts the chart and the sum first, and then the newest day.
func (m *Model) usageLines(width int) []string {
	t, l := m.theme, &m.ledger
	switch {
	case m.options.Remote:
		return theme.Wrap(t.Muted, m.words.RemoteUsage, width)
	case l.counted == nil:
		return nil
	case l.err != nil:
		return theme.Wrap(t.Danger, plain.Line(lang.Text(l.err.Error())), width)
	case len(l.totals) == 0:
		return theme.Wrap(t.Muted, m.words.NoUsage, width)
	}
	chart := usage.Chart(l.totals, m.words.Table, usageDays, l.today)
	for i, line := range chart {
		chart[i] = t.Accent.Render(line)
	}
	newest := slices.Clone(l.totals)
	slices.Reverse(newest)
	for i, total := range newest {
		_, newest[i].Day, _ = strings.Cut(total.Day, "-") // the year would cost a narrow window a column
	}
	table := usage.Table(newest, m.words.Table, width)
	last := len(table) - 1
	return slices.Concat(chart, []string{"", t.Muted.Render(table[0]), t.Strong.Render(table[last])}, table[1:last])
}
