package tasks

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/api"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/widget"
)

const (
	// refetchPause keeps a talkative agent from having its whole record fetched for every word.
	refetchPause = 150 * time.Millisecond
	fetchLimit   = 15 * time.Second
)

// A part is one of the detail's tabs.
type part string

const (
	resultPart  part = "result"
	workPart    part = "work"
	changesPart part = "changes"
)

func parts() []part { return []part{resultPart, workPart, changesPart} }

// An order is all that the lines of the detail depend on.
type order struct {
	id       string
	changes  int
	part     part
	expanded bool
	width    int
	palette  theme.Palette
}

// drawn is the answer to an order.
type drawn struct {
	order
	record api.TaskDetail
	at     time.Time
	failed bool
	lines  []string
}

// The detail is fetched and laid out by one command at a time, so the keys never wait for it.
type detail struct {
	id       string
	changes  int  // counts the news of it
	chosen   part // by the user; otherwise its state decides
	expanded bool

	busy bool
	last drawn
	pane widget.Pane
}

func (d *detail) partOf(task *api.Task) part {
	switch {
	case d.chosen != "" && d.id == task.ID:
		return d.chosen
	case task.Status == api.StatusRunning, task.Status == api.StatusCancelling:
		return workPart
	}
	return resultPart
}

// of returns the task's record, which is empty until it has come.
func (d *detail) of(task *api.Task) api.TaskDetail {
	if d.last.id != task.ID {
		return api.TaskDetail{}
	}
	return d.last.record
}

func (d *detail) take(next drawn) {
	if next.id != d.last.id || next.part != d.last.part {
		d.pane = widget.Pane{Tail: next.part == workPart && next.record.Task.Status.Active()}
	}
	d.last, d.busy = next, false
}

func (m *Model) refreshDetail() tea.Cmd {
	d := &m.detail
	task, ok := m.list.Selected()
	if !ok {
		m.open = false
		return nil
	}
	if task.ID != d.id {
		d.id, d.chosen, d.expanded = task.ID, "", false
	}
	_, width := m.columns(m.width - 2)
	want, last := order{task.ID, d.changes, d.partOf(task), d.expanded, max(width-widget.BoxInset, 2), m.theme.Palette}, d.last
	if d.busy || want == last.order {
		return nil
	}
	d.busy = true
	// The command has its own theme, since the shared one changes in place.
	page := sheet{theme: new(*m.theme), words: m.words, order: want}
	return func() tea.Msg {
		next := drawn{order: want, record: last.record, at: last.at}
		if want.id != last.id || want.changes != last.changes || last.failed {
			if want.id == last.id {
				time.Sleep(time.Until(last.at.Add(refetchPause)))
			}
			ctx, cancel := context.WithTimeout(m.ctx, fetchLimit)
			defer cancel()
			record, err := m.gateway.TaskDetail(ctx, want.id)
			if err != nil {
				return drawn{order: want, at: time.Now(), failed: true, lines: page.problem(err)}
			}
			next.record, next.at = record, time.Now()
		}
		next.lines = page.lines(next.record)
		return next
	}
}
