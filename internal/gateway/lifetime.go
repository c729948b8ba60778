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
	// rest lets go of what only clients need.
	rest   func()
	cancel context.CancelFunc

	mu    sync.Mutex
	count int
	tasks int // of count
	timer *time.Timer
	// dozing runs from the last client's leaving.
	dozing *time.Timer
	// holds are the reasons to stay with no client, and overstayed says that only they keep it.
	holds      map[string]bool
	overstayed bool
}

func newLifetime(ctx context.Context, onDemand bool, warm func() bool, rest func()) *lifetime {
	l := &lifetime{onDemand: onDemand, warm: warm, rest: rest, holds: map[string]bool{}}
	l.over, l.cancel = context.WithCancel(ctx)
	l.timer, l.dozing = time.AfterFunc(awaitFirstClient, l.expire), time.AfterFunc(lingerWarm, l.doze)
	l.dozing.Stop()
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
	l.overstayed = false
	l.count++
	l.clients.Add(1)
	return true
}

// dismiss counts out a client that was admitted.
func (l *lifetime) dismiss() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.countOut(); l.onDemand && l.count == l.tasks {
		l.dozing.Reset(lingerWarm)
	}
}

// admitTasks is admit for tasks, which need no model: scheduled ones would otherwise keep them loaded for good.
func (l *lifetime) admitTasks() bool {
	admitted := l.admit()
	l.mu.Lock()
	defer l.mu.Unlock()
	if admitted {
		l.tasks++
	}
	return admitted
}

func (l *lifetime) dismissTasks() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tasks--
	l.countOut()
}

// countOut needs l.mu.
func (l *lifetime) countOut() {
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

// hold keeps an idle gateway from leaving while something waits for its time. It can still be replaced.
func (l *lifetime) hold(reason string, held bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if held {
		l.holds[reason] = true
	} else if delete(l.holds, reason); l.overstayed {
		l.timer.Reset(linger)
	}
}

func (l *lifetime) expire() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.overstayed = l.onDemand && l.count == 0; l.overstayed && len(l.holds) == 0 {
		l.cancel()
	}
}

// doze rests under the lock, so that a client who comes meanwhile does not lose what it has just started.
func (l *lifetime) doze() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.onDemand && l.count == l.tasks && l.over.Err() == nil {
		l.rest()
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

func (l *lifetime) busy() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.count > 0
}
