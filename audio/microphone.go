package audio

import (
	"context"
	"slices"
	"sync"
	"time"
)

const (
	// preRoll is how much of the time before the key a warm microphone adds.
	preRoll = 300 * time.Millisecond
	// Waking the sink, and all that lies behind it, costs more than the audio does. So some is gathered first.
	gatherBriefly, gatherAtRest = 9 * time.Millisecond, 19 * time.Millisecond
	// drainPatience is how long past its latency a stream may take to deliver the last word.
	drainPatience = 300 * time.Millisecond
	// After so long a hush the last word is in, and a device that holds less than a syllable need not be waited for.
	hush, syllable = 120 * time.Millisecond, 50 * time.Millisecond
	// hushRatio is how far under a recording's peak a hush stays: 30 dB.
	hushRatio = 32
)

// A take is one recording.
type take struct {
	sink      func([]int16)
	preRoll   time.Duration // still to be sent
	endsAt    time.Time     // zero until it is stopped
	done      func()
	listening *listening // nil unless echo is to be kept out
}

// The microphone carries audio from the device's thread to the current take.
type microphone struct {
	rate           int
	warm           time.Duration
	changed, needs signal
	work           signal

	mu           sync.Mutex
	takes        []*take // all but the last have been stopped
	warmUntil    time.Time
	attached     bool
	device       Device
	latency      time.Duration
	captured     []block
	gathered     time.Duration // its length
	reached      time.Time     // how far the captured audio goes, by the clock
	meter        meter
	overheard    overheard
	speaking     bool // the speaker has speech, which the user may interrupt
	uncontrolled bool // the echo of the current take

	// Only run's goroutine uses these.
	converter converter
	listener  listener
	recent    []int16
	peak      int // of the current take
	hushed    int // samples at its end
}

func newMicrophone(rate int, warm time.Duration, changed, needs signal) *microphone {
	return &microphone{rate: rate, warm: warm, changed: changed, needs: needs, work: newSignal(), converter: converter{rate: rate}, listener: listener{converter: converter{rate: rate}}}
}

func (m *microphone) keepWarmFor(warm time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.warm = warm
}

// begin starts a take, and ends the one before.
func (m *microphone) begin(t *take) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if last := m.live(); last != nil {
		last.endsAt = time.Now()
	}
	m.takes = append(m.takes, t)
	m.meter.begin()
	m.needs.raise()
	m.work.raise()
	m.changed.raise()
}

func (m *microphone) stop(done func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if last := m.live(); last != nil {
		last.endsAt, last.done = time.Now().Add(m.latency), done
		m.warmUntil = time.Now().Add(m.warm)
	} else {
		m.takes = append(m.takes, &take{endsAt: time.Now(), done: done})
	}
	m.work.raise()
}

// live is the take that has not been stopped, if any.
func (m *microphone) live() *take {
	if n := len(m.takes); n > 0 && m.takes[n-1].endsAt.IsZero() {
		return m.takes[n-1]
	}
	return nil
}

func (m *microphone) recording() bool {
	return slices.ContainsFunc(m.takes, func(t *take) bool { return t.sink != nil })
}

func (m *microphone) need() need {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.recording():
		return busy
	case time.Now().Before(m.warmUntil):
		return standby
	}
	return unneeded
}

func (m *microphone) attach(device Device) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.attached, m.device, m.reached = true, device, time.Time{}
	m.overheard.gap = true
	m.meter = meter{rate: m.rate, headset: device.isHeadset()}
	m.changed.raise()
}

func (m *microphone) started(latency time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.latency = latency
}

func (m *microphone) detach() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.attached, m.latency = false, 0
	m.meter.awake, m.meter.level = false, 0
	m.work.raise()
	m.changed.raise()
}

// abandon keeps a recording going, as a device may yet be plugged in, but not the warm period.
func (m *microphone) abandon() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.warmUntil = time.Time{}
}

func (m *microphone) exchange(samples []int16) {
	samples = slices.Clone(samples)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.captured = append(m.captured, block{m.device, samples})
	// On a busy machine callbacks come late and in bursts, so count samples
	// rather than trust the time. Counting a little fast makes up for lost ones.
	length := Duration(len(samples)/m.device.Channels, m.device.Rate)
	counted, now := m.reached.Add(length+length/8), time.Now()
	if m.reached.IsZero() || counted.After(now) {
		counted = now
	}
	m.reached = counted
	if m.gathered += length; m.gathered >= m.gather() {
		m.work.raise()
	}
}

func (m *microphone) gather() time.Duration {
	switch live := m.live(); {
	case len(m.takes) > 0 && m.takes[0] != live:
		return 0 // a take is waiting for its last word
	case live != nil && live.listening != nil && m.speaking:
		return gatherBriefly // the user may interrupt
	}
	return gatherAtRest
}

func (m *microphone) run(ctx context.Context) {
	for {
		var overdue <-chan time.Time
		if deadline := m.deliver(); !deadline.IsZero() {
			overdue = time.After(time.Until(deadline))
		}
		select {
		case <-ctx.Done():
			return
		case <-m.work:
		case <-overdue:
		}
	}
}

// deliver passes on what has been captured. While a take drains, it returns when to stop waiting for it.
func (m *microphone) deliver() (deadline time.Time) {
	m.mu.Lock()
	blocks, attached, played := m.captured, m.attached, m.overheard
	m.captured, m.gathered, m.overheard = nil, 0, overheard{}
	var current take
	if len(m.takes) > 0 {
		current = *m.takes[0]
		m.takes[0].preRoll = 0
	}
	drained := !attached || !m.reached.Before(current.endsAt)
	littleLeft := current.endsAt.Sub(m.reached) <= syllable
	m.mu.Unlock()

	pcm := m.converter.convert(blocks)
	m.measure(pcm, current.sink != nil)
	if current.listening != nil {
		pcm = m.withoutEcho(current.listening, played, pcm)
	}
	if current.sink != nil {
		m.measureLevel(pcm)
		if pcm = slices.Concat(m.lastOf(current.preRoll), pcm); len(pcm) > 0 {
			current.sink(pcm)
			m.followHush(pcm)
		}
	}
	if current.sink != nil || !attached {
		m.recent = nil
	} else {
		m.recent = append(m.lastOf(preRoll), pcm...)
	}

	if current.endsAt.IsZero() {
		return time.Time{}
	}
	deadline = current.endsAt.Add(drainPatience)
	if drained || littleLeft && m.hushed >= Count(hush, m.rate) || len(blocks) == 0 && !time.Now().Before(deadline) {
		m.finish(current)
		return time.Time{}
	}
	return deadline
}

func (m *microphone) followHush(pcm []int16) {
	for _, sample := range pcm {
		size := max(int(sample), -int(sample))
		m.peak = max(m.peak, size)
		if m.hushed++; size*hushRatio >= m.peak {
			m.hushed = 0
		}
	}
}

func (m *microphone) lastOf(d time.Duration) []int16 {
	return m.recent[max(0, len(m.recent)-Count(d, m.rate)):]
}

func (m *microphone) measure(pcm []int16, recording bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.attached && len(pcm) > 0 && m.meter.add(pcm, recording) {
		m.changed.raise()
	}
}

// measureLevel announces no change, which would cost a frame. A meter on the screen asks for the level as it moves.
func (m *microphone) measureLevel(pcm []int16) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.attached {
		m.meter.addLevel(pcm)
	}
}

func (m *microphone) finish(t take) {
	m.peak, m.hushed = 0, 0
	m.mu.Lock()
	m.takes, m.uncontrolled = m.takes[1:], false
	if t.sink != nil && !m.recording() {
		m.meter.end()
	}
	m.mu.Unlock()
	m.work.raise()
	m.needs.raise()
	m.changed.raise()
	if t.done != nil {
		t.done()
	}
}

func (m *microphone) report(status *Status) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.attached && m.meter.awake:
		status.Mic = MicOpen
	case m.attached || m.recording() && !status.Input.Fault.Unusable():
		status.Mic = MicWaking
	}
	status.EchoUncontrolled = m.uncontrolled
	status.Level, status.Headset = m.meter.level, m.attached && m.meter.headset
	if m.meter.allZero && !status.Input.Fault.Unusable() {
		status.Input.Fault = AllZero
	}
}
