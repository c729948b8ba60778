package gateway

import (
	"context"
	"sync"
	"time"
)

// How long an on-demand gateway stays with no client.
const (
	awaitFirstClient = 10 * time.Second
	linger           = time.Second // a script's next command
	lingerWarm       = 5 * time.Minute
)

// A lifetime decides when the gateway leaves. No client is admitted after that.
type lifetime struct {
	over    context.Context
	clients sync.WaitGroup

	onDemand bool
	warm     func() bool
	cancel   context.CancelFunc

	mu    sync.Mutex
	count int
	timer *time.Timer
}

func newLifetime(ctx context.Context, onDemand bool, warm func() bool) *lifetime {
	l := &lifetime{onDemand: onDemand, warm: warm}
	l.over, l.cancel = context.WithCancel(ctx)
	l.timer = time.AfterFunc(awaitFirstClient, func() { l.endIfIdle() })
	return l
}

// admit counts in a client, or work that must not be left undone, unless the gateway is leaving.
// Whoever is admitted must call dismiss, and soon once over is done.
func (l *lifetime) admit() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.over.Err() != nil {
		return false
	}
	l.timer.Stop()
	l.count++
	l.clients.Add(1)
	return true
}

// dismiss counts out a client that was admitted.
func (l *lifetime) dismiss() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.clients.Done()
	if l.count--; l.count > 0 || !l.onDemand {
		return
	}
	if l.warm() {
		l.timer.Reset(lingerWarm)
	} else {
		l.timer.Reset(linger)
	}
}

func (l *lifetime) end() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cancel()
}

// endIfIdle ends an on-demand gateway that has no client, and reports whether it did.
func (l *lifetime) endIfIdle() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	idle := l.onDemand && l.count == 0
	if idle {
		l.cancel()
	}
	return idle
}
