package setup

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/models"
)

const (
	spinTime = 100 * time.Millisecond
	// exitPatience is how long a cancelled pull may take to end its child processes.
	exitPatience = 2 * time.Second
)

// A pull is one call of Store.Pull. Its messages name it, so those of a cancelled one are ignored.
type pull struct {
	ctx    context.Context
	cancel context.CancelFunc
	news   chan tea.Msg
	ended  chan struct{}

	plan     []models.Part
	progress models.Progress
	frame    int
}

type (
	pullMsg struct {
		from *pull
		news tea.Msg // a plan, progress, a confirmation or the outcome
	}
	spinMsg      struct{ of *pull }
	confirmation struct {
		question string
		reply    chan<- bool
	}
	outcome struct {
		result models.Result
		err    error
	}
)

func (m *Model) startPull() tea.Cmd {
	ctx, cancel := context.WithCancel(m.ctx)
	p := &pull{ctx: ctx, cancel: cancel, news: make(chan tea.Msg), ended: make(chan struct{})}
	m.pull, m.problem, m.remark = p, "", ""
	choice := m.options.Choice
	choice.Set = m.offers[m.selected].Set
	options := models.PullOptions{
		Plan:     func(parts []models.Part) { p.tell(parts) },
		Progress: func(progress models.Progress) { p.tell(progress) },
		Confirm:  p.confirm,
		Mirror:   m.mirror,
		Prompt:   m.options.Prompt,
	}
	return tea.Batch(p.listen, p.spin(), func() tea.Msg {
		defer close(p.ended)
		result, err := m.options.Store.Pull(ctx, choice, options)
		p.tell(outcome{result, err})
		return nil
	})
}

func (m *Model) stopPull() {
	m.pull.cancel()
	m.pull, m.question = nil, nil
}

// Close ends a pull in progress, and gives it time to clean up before the program exits.
func (m *Model) Close() {
	if p := m.pull; p != nil {
		m.stopPull()
		select {
		case <-p.ended:
		case <-time.After(exitPatience):
		}
	}
}

func (p *pull) tell(news tea.Msg) {
	select {
	case p.news <- news:
	case <-p.ctx.Done():
	}
}

func (p *pull) confirm(question string) bool {
	reply := make(chan bool, 1)
	p.tell(confirmation{question, reply})
	select {
	case yes := <-reply:
		return yes
	case <-p.ctx.Done():
		return false
	}
}

func (p *pull) listen() tea.Msg {
	select {
	case news := <-p.news:
		return pullMsg{p, news}
	case <-p.ctx.Done():
		return nil
	}
}

func (p *pull) spin() tea.Cmd {
	return tea.Tick(spinTime, func(time.Time) tea.Msg { return spinMsg{p} })
}
