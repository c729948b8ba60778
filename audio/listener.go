package audio

import (
	"slices"
	"time"

	"qwenaudio/audio/echo"
)

// unheardEcho is how long past echoTail the canceller is not relied on for speech that was played before it listened.
const unheardEcho = 300 * time.Millisecond

// A Duplex is a way to keep our own voice out of the microphone.
type Duplex = echo.Duplex

// The ways to listen.
const (
	AutoDuplex = echo.Auto // cancel echo, and fall back to half duplex while that fails
	HalfDuplex = echo.Half // be deaf while our own voice can be heard
	FullDuplex = echo.Full // cancel echo, and never fall back
)

// listening is what sets a take of Listen apart.
type listening struct {
	mode    Duplex
	deafFor int // samples
	begun   bool
}

// overheard is what the speaker has played since the microphone last delivered.
type overheard struct {
	blocks []block
	gap    bool // either stream was opened anew
}

// The listener outlives takes and streams, so that a room is learnt only once.
type listener struct {
	converter converter
	canceller *echo.Canceller // nil until it is needed
}

// clean also reports whether AutoDuplex has fallen back.
func (l *listener) clean(take *listening, played overheard, heard []int16) (pcm []int16, fallen bool) {
	if l.canceller == nil {
		l.canceller = echo.New()
	}
	c := l.canceller
	if played.gap || !take.begun {
		c.Interrupted()
	}
	c.Duplex, take.begun = take.mode, true
	c.Played(l.converter.convert(played.blocks))
	pcm = c.Clean(heard)
	deaf := min(take.deafFor, len(pcm))
	clear(pcm[:deaf])
	take.deafFor -= deaf
	return pcm, take.mode == AutoDuplex && c.Uncontrolled()
}

func (m *microphone) withoutEcho(take *listening, played overheard, heard []int16) []int16 {
	pcm, fallen := m.listener.clean(take, played, heard)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.uncontrolled != fallen {
		m.uncontrolled = fallen
		m.changed.raise()
	}
	return pcm
}

// overhear runs on the speaker's thread.
func (m *microphone) overhear(speaker Device, samples []int16, speaking bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.speaking = speaking
	if m.attached && slices.ContainsFunc(m.takes, func(t *take) bool { return t.listening != nil }) {
		m.overheard.blocks = append(m.overheard.blocks, block{speaker, slices.Clone(samples)})
	}
}

func (m *microphone) speakerOpened() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.overheard.gap = true
}
