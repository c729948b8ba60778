package talk

import (
	"time"

	tea "charm.land/bubbletea/v2"
)

const (
	frameTime  = 80 * time.Millisecond
	noticeTime = 4 * time.Second
)

// The clock is the view's one timer. It runs only while something is due, so at rest nothing does.
type clock struct {
	due       time.Time // of the alarm that is set
	nextFrame time.Time
	frame     int
}

// An alarm is the time for which it was set.
type alarm time.Time

// Schedule does what follows from the last message. The root model calls it after every one.
func (m *Model) Schedule() tea.Cmd {
	m.followHotkey()
	return tea.Batch(m.followDraft(), m.setAlarm())
}

// setAlarm sets it for whatever is due next.
func (m *Model) setAlarm() tea.Cmd {
	c := &m.clock
	if !m.activity().animated() {
		c.nextFrame = time.Time{}
	} else if c.nextFrame.IsZero() {
		c.nextFrame = time.Now().Add(frameTime)
	}
	var nextSecond time.Time
	if m.countsSeconds() {
		nextSecond = time.Now().Truncate(time.Second).Add(time.Second)
	}
	due := earliest(c.due, c.nextFrame, nextSecond, m.notice.until, m.talkKey.Deadline(), m.hotkey.gesture.Deadline())
	if due.Equal(c.due) {
		return nil
	}
	c.due = due
	return tea.Tick(time.Until(due), func(time.Time) tea.Msg { return alarm(due) })
}

// wake goes by the alarm's time, not the present: if it comes late, key repeats may be queued behind it.
func (m *Model) wake(a alarm) tea.Cmd {
	c, at := &m.clock, time.Time(a)
	if !at.Equal(c.due) {
		return nil
	}
	c.due = time.Time{}
	cmd := tea.Batch(m.expireTalkKey(at), m.expireHotkey(at))
	if !at.Before(m.notice.until) {
		m.notice = notice{}
	}
	if !at.Before(c.nextFrame) {
		c.frame++
		c.nextFrame = time.Time{}
		m.sampleMicrophone()
	}
	return cmd
}

func earliest(times ...time.Time) (first time.Time) {
	for _, t := range times {
		if !t.IsZero() && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	return first
}
