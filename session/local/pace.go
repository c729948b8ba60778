package local

import (
	"sync"
	"time"
)

const (
	// A model is slow once slowTurns turns in a row, with every tool, waited longer than slowStart.
	// One such turn says little: it may have had to load the model, or read the prompt afresh.
	slowStart = 1500 * time.Millisecond
	slowTurns = 3
	// secondChance is how long a verdict stands before the model is tried with every tool again.
	secondChance = time.Hour
)

// A pace is what has been learnt of a language model. Until anything is, it counts as fast and calls tools.
type pace struct {
	mu      sync.Mutex
	strikes int
	slowAt  time.Time
	refused time.Time
}

func (e *Engines) paceOf(baseURL, model string) *pace {
	known, _ := e.paces.LoadOrStore([2]string{baseURL, model}, &pace{})
	return known.(*pace)
}

func (p *pace) note(wait time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.strikes++; wait <= slowStart {
		p.strikes = 0
	}
	if p.strikes >= slowTurns {
		p.slowAt = time.Now()
	}
}

func (p *pace) setRefusal(refuses bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.refused = (time.Time{}); refuses {
		p.refused = time.Now()
	}
}

func (p *pace) verdict() (slow, refusesTools bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return time.Since(p.slowAt) < secondChance, time.Since(p.refused) < secondChance
}
