package schedule

import (
	"sync"
	"time"
)

// longestNap is how late an alarm can be after the machine has slept, or its clock was set: Go's timers notice neither.
const longestNap = 20 * time.Second

// An Alarm rings at a time on the wall clock. While it is not set, it has no timer.
type Alarm struct {
	ring func()
	now  func() time.Time

	mu    sync.Mutex
	at    time.Time
	timer *time.Timer
}

// NewAlarm calls ring in a goroutine of its own.
func NewAlarm(ring func()) *Alarm { return &Alarm{ring: ring, now: time.Now} }

// Set replaces the time at which it rings. The zero time turns it off.
func (a *Alarm) Set(at time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.at = at.Round(0) // drops the monotonic reading
	a.nap()
}

// nap needs a.mu.
func (a *Alarm) nap() {
	if a.timer != nil {
		a.timer.Stop()
	}
	if !a.at.IsZero() {
		a.timer = time.AfterFunc(min(a.at.Sub(a.now()), longestNap), a.wake)
	}
}

func (a *Alarm) wake() {
	a.mu.Lock()
	due := !a.at.IsZero() && !a.now().Before(a.at)
	if due {
		a.at = time.Time{}
	}
	a.nap()
	a.mu.Unlock()
	if due {
		a.ring()
	}
}
