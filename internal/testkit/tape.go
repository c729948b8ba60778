package testkit

import (
	"slices"
	"sort"
	"sync"
	"testing"
	"time"

	"qwenaudio/audio"
)

// soundLevel, about -46 dB, parts sound from the hiss around synthesised words.
const soundLevel = 160

// A Tape is a recording in progress. Positions on it count samples.
type Tape struct {
	Rate int

	tb       testing.TB
	mu       sync.Mutex
	raw      []byte
	arrivals []arrival
}

type arrival struct {
	position int
	time     time.Time
}

// Write appends little-endian samples.
func (t *Tape) Write(b []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.arrivals = append(t.arrivals, arrival{len(t.raw) / 2, time.Now()})
	t.raw = append(t.raw, b...)
	return len(b), nil
}

// Len is the position that the tape has reached.
func (t *Tape) Len() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.raw) / 2
}

// Since returns the samples from a position on.
func (t *Tape) Since(from int) []int16 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return audio.Samples(t.raw[2*from:])
}

// TimeOf says when a sample sounded. The card hands each block over as it begins to play it.
func (t *Tape) TimeOf(position int) time.Time {
	t.mu.Lock()
	defer t.mu.Unlock()
	block := t.arrivals[sort.Search(len(t.arrivals), func(i int) bool { return t.arrivals[i].position > position })-1]
	return block.time.Add(audio.Duration(position-block.position, t.Rate))
}

// WaitForSound returns the position of the first sound at or after from.
func (t *Tape) WaitForSound(from int) int {
	t.tb.Helper()
	Eventually(t.tb, "a sound", func() bool {
		pcm := t.Since(from)
		if i := slices.IndexFunc(pcm, isSound); i >= 0 {
			from += i
			return true
		}
		from += len(pcm)
		return false
	})
	return from
}

// WaitForQuiet waits until there has been no sound for d, and returns the position at which that silence began.
func (t *Tape) WaitForQuiet(from int, d time.Duration) int {
	t.tb.Helper()
	next := from
	Eventually(t.tb, "silence", func() bool {
		pcm := t.Since(next)
		if i := lastSound(pcm); i >= 0 {
			from = next + i + 1
		}
		next += len(pcm)
		return next-from >= audio.Count(d, t.Rate)
	})
	return from
}

// LongestPause is the longest time between two sounds in pcm.
func LongestPause(pcm []int16, rate int) time.Duration {
	longest, previous := 0, slices.IndexFunc(pcm, isSound)
	for i, sample := range pcm {
		if isSound(sample) {
			longest, previous = max(longest, i-previous), i
		}
	}
	return audio.Duration(longest, rate)
}

func isSound(sample int16) bool { return sample > soundLevel || sample < -soundLevel }

func lastSound(pcm []int16) int {
	for i, sample := range slices.Backward(pcm) {
		if isSound(sample) {
			return i
		}
	}
	return -1
}
