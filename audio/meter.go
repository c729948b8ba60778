package audio

import (
	"math"
	"slices"
	"time"
)

const (
	levelWindow  = 50 * time.Millisecond
	levelFloorDB = -60

	// Even a quiet room moves a microphone's lowest bits, so a recording of
	// nothing but zeros is a fault: at its end, or once it has lasted a while.
	zerosAtEnd  = 500 * time.Millisecond
	zerosSoFar  = 2 * time.Second
	headsetWake = 3500 * time.Millisecond // a headset may send zeros while it changes profile
)

// A meter judges what one stream hears.
type meter struct {
	rate    int
	headset bool

	awake   bool
	level   float64
	allZero bool

	asleep  int  // samples before it woke
	zeros   int  // samples of this recording, while they are all zero
	heard   bool // this recording holds sound
	energy  float64
	counted int // samples in energy
}

func (m *meter) begin() { m.zeros, m.heard, m.allZero = 0, false, false }

func (m *meter) end() {
	m.judge(zerosAtEnd)
	m.level, m.energy, m.counted = 0, 0, 0
}

// add takes the next samples, and reports whether there is anything new to show.
func (m *meter) add(pcm []int16, recording bool) bool {
	before := *m
	sound := slices.ContainsFunc(pcm, func(sample int16) bool { return sample != 0 })
	if !m.awake {
		m.asleep += len(pcm)
		m.awake = sound || !m.headset || m.asleep >= Count(headsetWake, m.rate)
	}
	if sound {
		m.heard, m.allZero = true, false
	}
	if recording {
		m.zeros += len(pcm)
		m.judge(zerosSoFar)
	}
	return m.awake != before.awake || m.allZero != before.allZero
}

func (m *meter) judge(enough time.Duration) {
	if m.awake && !m.heard && m.zeros >= Count(enough, m.rate) {
		m.allZero = true
	}
}

// addLevel takes the next samples of a recording.
func (m *meter) addLevel(pcm []int16) {
	for _, sample := range pcm {
		m.energy += float64(sample) * float64(sample)
	}
	if m.counted += len(pcm); m.counted < Count(levelWindow, m.rate) {
		return
	}
	decibels := 10 * math.Log10(m.energy/float64(m.counted)/(1<<30))
	m.level, m.energy, m.counted = max(0, 1-decibels/levelFloorDB), 0, 0
}
