package models

import (
	"sync"
	"time"
)

const (
	reportEvery = 100 * time.Millisecond
	stallAfter  = 10 * time.Second
	rateWindow  = 10 * time.Second // the speed is that of this much of the past
	rateWarmUp  = 500 * time.Millisecond
)

// A meter turns a pull's steps and bytes into Progress.
type meter struct {
	report  func(Progress)
	calling sync.Mutex // held around every call of the caller's functions

	mu       sync.Mutex // guards the rest
	stage    Stage
	item     string
	earlier  int64 // bytes of the finished steps
	have     int64 // of this step
	size     int64 // of this step
	later    int64
	received int64 // from the network, in all
	lastByte time.Time
	samples  []sample // oldest first
}

type sample struct {
	at       time.Time
	received int64
}

// startMeter reports until stop is called.
func startMeter(report func(Progress)) (m *meter, stop func()) {
	m = &meter{report: report}
	done := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for tick := time.Tick(reportEvery); ; {
			select {
			case <-done:
				return
			case <-tick:
				m.publish()
			}
		}
	})
	return m, func() {
		close(done)
		running.Wait()
	}
}

func (m *meter) publish() {
	m.calling.Lock()
	defer m.calling.Unlock()
	if progress := m.progress(); m.report != nil && progress.Stage != "" {
		m.report(progress)
	}
}

func (m *meter) progress() Progress {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	m.samples = append(m.samples, sample{now, m.received})
	for now.Sub(m.samples[0].at) > rateWindow {
		m.samples = m.samples[1:]
	}
	p := Progress{Stage: m.stage, Item: m.item, Done: m.earlier + min(m.have, m.size), Total: m.earlier + m.size + m.later}
	expecting := m.stage == Checking || m.stage == Downloading && m.have < m.size
	p.Stalled = expecting && now.Sub(m.lastByte) >= stallAfter
	if elapsed, bytes := now.Sub(m.samples[0].at), m.received-m.samples[0].received; elapsed >= rateWarmUp && bytes > 0 && m.have < m.size {
		const atMost = 1000 * time.Hour // a trickle would overflow
		p.Remaining = time.Duration(min(float64(elapsed)*float64(p.Total-p.Done)/float64(bytes), float64(atMost)))
	}
	return p
}

// plan gives the size of all the steps to come.
func (m *meter) plan(total int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.later = total
}

// step ends the step before, and begins one that is size bytes of the plan.
func (m *meter) step(stage Stage, item string, size int64) {
	m.mu.Lock()
	if m.stage != Downloading {
		m.samples = nil // time spent on other things says nothing of the connection
	}
	m.earlier, m.have, m.size, m.later = m.earlier+m.size, 0, size, m.later-size
	m.stage, m.item, m.lastByte = stage, item, time.Now()
	m.mu.Unlock()
	m.publish()
}

func (m *meter) Expect(size int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.have, m.size = 0, size
}

func (m *meter) Found(n int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.have += n
}

func (m *meter) Received(n int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.have += n
	if n > 0 {
		m.received, m.lastByte = m.received+n, time.Now()
	}
}
