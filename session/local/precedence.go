package local

import (
	"context"
	"errors"
	"sync"
	"time"

	"qwenaudio/session"
)

// lull is how long after a turn background work waits, since another turn is likely.
const lull = 2 * time.Second

// precedence lets the user's turns go first on our own language model, which writes one answer at a time.
type precedence struct {
	mu    sync.Mutex
	turns int
	ended time.Time
	// calm ends when a turn begins, and is nil while any runs.
	calm    context.Context
	disturb context.CancelFunc
}

// foreground stops background work until done is called.
func (p *precedence) foreground() (done func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.turns++; p.calm != nil {
		p.disturb()
		p.calm = nil
	}
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.turns, p.ended = p.turns-1, time.Now()
	}
}

// background runs work in a lull, and reports session.ErrGaveWay if a turn cut it short.
func (p *precedence) background(ctx context.Context, work func(context.Context) error) error {
	calm, wait := p.claim()
	for ; calm == nil; calm, wait = p.claim() {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(calm, func() { cancel(session.ErrGaveWay) })()
	err := work(ctx)
	if cause := context.Cause(ctx); err != nil && errors.Is(cause, session.ErrGaveWay) {
		return cause
	}
	return err
}

// claim returns the lull, or else how long to wait before asking again.
func (p *precedence) claim() (calm context.Context, wait time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.turns > 0 {
		return nil, lull
	}
	if wait = lull - time.Since(p.ended); wait > 0 {
		return nil, wait
	}
	if p.calm == nil {
		p.calm, p.disturb = context.WithCancel(context.Background())
	}
	return p.calm, 0
}
