// Package ptt turns the talk key's events into recordings: hold and let go, or
// tap to start and tap to send.
//
// Some terminals report a key's release. The others (tmux, for one) send a held
// key as one press, a pause, and then a run of identical presses:
//
//	hold     x ·········· x x x x x x ···   a gap in the run is the release
//	tap-tap  x ·········· x ·············   no run follows, so this was a tap
//
// A Machine has no clock. Its owner passes the time in, and calls Expire at Deadline.
package ptt

import (
	"fmt"
	"time"
)

const (
	// longestTap separates a tap from a hold where releases are reported.
	longestTap = 300 * time.Millisecond
	// usualDelay covers the common pauses before a key repeats, 250 ms to 1 s.
	usualDelay = 1100 * time.Millisecond
	// longestDelay covers the slowest setting of any desktop.
	longestDelay = 2100 * time.Millisecond
	// slowestRepeat is the longest wait for a run's second repeat.
	slowestRepeat = 550 * time.Millisecond
	// shortestGap allows for repeats that arrive in bursts.
	shortestGap = 160 * time.Millisecond
)

// A Mode limits which gestures count.
type Mode string

// The modes, as QWEN_AUDIO_TALK_MODE spells them.
const (
	Auto Mode = "auto"
	Hold Mode = "hold"
	Tap  Mode = "tap"
)

// ParseMode reads a mode's name. The empty name means Auto.
func ParseMode(name string) (Mode, error) {
	switch mode := Mode(name); mode {
	case "":
		return Auto, nil
	case Auto, Hold, Tap:
		return mode, nil
	}
	return "", fmt.Errorf("unknown talk mode %q: use auto, hold or tap", name)
}

// An Action is what the owner must do with the microphone.
type Action int

// The results of an event.
const (
	Nothing Action = iota
	Start
	Send
)

type state int

const (
	idle     state = iota
	pressed        // recording; one press so far
	second         // recording; another press came, which is a tap unless a run follows
	held           // recording; the key is repeating
	latched        // recording until the next tap
	ended          // not recording; the key may still be down, and has yet to repeat
	doubtful       // not recording; a press came, which starts a recording unless a run follows
	draining       // not recording; the key is down and repeating
)

// A Machine follows one talk key.
type Machine struct {
	mode  Mode
	limit time.Duration

	promised bool          // the terminal has confirmed that it reports releases
	composed bool          // the key comes through an input method, which need not pass them on
	delay    time.Duration // a press later than this after the one before is no first repeat

	state    state
	released bool          // the recording's first press was seen to end
	began    time.Time     // of the recording
	last     time.Time     // the latest press
	gap      time.Duration // the silence that ends the current run
}

// New returns a Machine that ends any recording after limit.
func New(mode Mode, limit time.Duration) *Machine {
	m := &Machine{limit: limit, delay: usualDelay}
	m.SetMode(mode)
	return m
}

// SetMode applies from the next recording on.
func (m *Machine) SetMode(mode Mode) {
	if m.mode = mode; mode == Hold {
		m.delay = longestDelay
	}
}

// ExpectReleases notes that the terminal has confirmed release events.
func (m *Machine) ExpectReleases() { m.promised = true }

// SetComposed says whether the next presses come through an input method.
func (m *Machine) SetComposed(composed bool) { m.composed = composed }

func (m *Machine) releases() bool { return m.promised && !m.composed }

// Recording reports whether a Start awaits its Send.
func (m *Machine) Recording() bool { return m.state >= pressed && m.state <= latched }

// Idle reports that there is no recording and that the key is up.
func (m *Machine) Idle() bool { return m.state == idle }

// Down reports that the key is known to be held.
func (m *Machine) Down() bool {
	return m.state == held || m.state == draining || m.releases() && (m.state == pressed || m.state == ended)
}

// Gesture says how the recording will end: by letting go (Hold), by a tap (Tap), or that it is too early to tell (Auto).
func (m *Machine) Gesture() Mode {
	switch {
	case m.state == latched:
		return Tap
	case m.mode != Auto:
		return m.mode
	case m.Down():
		return Hold
	}
	return Auto
}

// Press takes a press or a repeat; repeat is the terminal's own mark, which many never set.
func (m *Machine) Press(now time.Time, repeat bool) Action {
	since := now.Sub(m.last)
	m.last = now
	switch m.state {
	case idle:
		if !repeat {
			return m.start(now)
		}
	case latched:
		if !repeat {
			m.state = ended
			return Send
		}
	case pressed:
		m.state, m.gap = second, shortestGap
		if m.releases() || repeat {
			m.state = held
		}
	case ended:
		m.state, m.gap = doubtful, shortestGap
		if m.releases() || repeat {
			m.state = draining
		} else if since < shortestGap && !m.released {
			// No key repeats this soon, so the "tap" that sent was a late first repeat.
			m.state, m.delay = draining, longestDelay
		}
	case second, held:
		m.state, m.gap = held, max(m.gap, 2*since)
	case doubtful, draining:
		m.state, m.gap = draining, max(m.gap, 2*since)
	}
	return Nothing
}

// Release takes the key's release, which counts even if the terminal never promised it.
func (m *Machine) Release(now time.Time) Action {
	switch {
	case m.state == doubtful:
		m.start(m.last)
		m.state, m.released = latched, true
		return Start
	case !m.Recording():
		m.state = idle
		return Nothing
	case m.released:
		return Nothing
	}
	tapped := m.state == pressed && now.Sub(m.began) < longestTap
	if m.mode == Tap || m.mode == Auto && tapped {
		m.state, m.released = latched, true
		return Nothing
	}
	m.state = idle
	return Send
}

// Blur takes the loss of focus. It ends a hold, but a tapped recording goes on while the user looks elsewhere.
func (m *Machine) Blur(now time.Time) Action {
	if m.Recording() && m.mode != Hold && !m.Down() {
		return Nothing
	}
	return m.Release(now)
}

// OtherKey notes that a different key was pressed, which stops the talk key's repeats.
func (m *Machine) OtherKey() {
	if !m.Recording() {
		m.state = idle
	}
}

// Latch begins a recording with no key, as if by a tap. During one it does nothing.
func (m *Machine) Latch(now time.Time) Action {
	if m.Recording() {
		return Nothing
	}
	m.state, m.began, m.released = latched, now, true
	return Start
}

// Stop ends the recording for a reason other than the talk key, which may still be down.
func (m *Machine) Stop() {
	switch m.state {
	case pressed:
		m.state = ended
	case second, held:
		m.state = draining
	case latched:
		m.state = idle
	}
}

// Deadline says when Expire is next due. It is zero when nothing is awaited.
func (m *Machine) Deadline() time.Time {
	var due time.Time
	switch {
	case m.releases() || m.state == idle || m.state == latched:
	case m.state == pressed || m.state == ended:
		due = m.last.Add(m.delay)
	case m.state == second:
		due = m.last.Add(slowestRepeat)
	default:
		due = m.last.Add(m.gap)
	}
	if limit := m.began.Add(m.limit); m.Recording() && (due.IsZero() || limit.Before(due)) {
		return limit
	}
	return due
}

// Expire draws the conclusion from a silence. Before Deadline it does nothing.
func (m *Machine) Expire(now time.Time) Action {
	if due := m.Deadline(); due.IsZero() || now.Before(due) {
		return Nothing
	}
	switch {
	case m.state == doubtful:
		return m.start(m.last)
	case !m.Recording():
		m.state = idle
		return Nothing
	case now.Sub(m.began) >= m.limit:
		m.Stop()
		return Send
	case m.state == pressed && m.mode != Hold, m.state == held && m.mode == Tap:
		m.state = latched
		return Nothing
	}
	m.state = idle
	return Send
}

func (m *Machine) start(at time.Time) Action {
	m.state, m.began, m.released = pressed, at, false
	return Start
}
