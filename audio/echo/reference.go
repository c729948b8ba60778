package echo

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// reach is how many samples on each side make one that lies between two.
	reach = 16
	// history is how many samples are kept behind the cursor.
	history = 2 * searchSize
	// A sample above faint (-60 dB) may be heard, and a block above loud (-45 dB) has an echo worth judging.
	faint, loud = 32, 180

	// The clocks are held together by correcting this share of each error in position.
	positionGain = 0.2
	// The pace takes up each correction over a third of the time for which it has been followed, within these limits.
	quickestPace, slowestPace = 2 * second, 15 * second
	maxDrift                  = 1000e-6 * blockSize

	// The streams have slipped when the speaker's lead has changed by slip samples for all of leadWindow.
	slip, leadWindow = rate * 30 / 1000, second / 4
)

// The reference is the speaker's sound, read at the delay of its echo and at the pace of the microphone's clock.
type reference struct {
	samples   []float64
	cursor    float64 // where the next block starts
	drift     float64 // samples gained in each block
	age       int     // of that estimate
	lastSound int
	unskipped int  // what quietFor would be, had the cursor not last skipped ahead
	sounding  bool // the last block was loud

	lead, usualLead float64 // the least by which the speaker was ahead, in this window and in the last
	blocks          int
}

func newReference() reference {
	return reference{samples: make([]float64, history), cursor: history - blockSize - reach, unskipped: history, lead: math.Inf(1), usualLead: math.Inf(1)}
}

func (r *reference) add(pcm []int16) {
	for _, sample := range pcm {
		if sample > faint || sample < -faint {
			r.lastSound = len(r.samples)
		}
		r.samples = append(r.samples, float64(sample))
	}
}

// quietFor is how many samples ago the cursor passed the last sound. It is negative before that.
func (r *reference) quietFor() int { return min(int(r.cursor)-r.lastSound, r.unskipped) }

func (r *reference) ready() bool { return r.missing() <= 0 }

func (r *reference) missing() int { return int(r.cursor) + blockSize + reach - len(r.samples) }

// keepStep readies the next block, while so many of the microphone's samples wait.
// It reports false if either stream has lost some of its own. Unless it is anchored
// to an echo, the cursor stays close behind the speaker.
func (r *reference) keepStep(waiting int, anchored bool) bool {
	if !r.ready() {
		r.samples = append(r.samples, make([]float64, r.missing()+patience)...)
		return false
	}
	r.lead = min(r.lead, float64(len(r.samples)-waiting)-r.cursor)
	if r.blocks++; r.blocks%leadWindow != 0 {
		return true
	}
	lead, usual := r.lead, r.usualLead
	r.lead, r.usualLead = math.Inf(1), lead
	if lead > searchSize-heardSize || !anchored && lead > 2*patience {
		r.unskipped = r.quietFor() // the microphone's samples may be late rather than lost
		r.move(lead - patience)
		return false
	}
	return lead < usual+slip
}

func (r *reference) move(samples float64) {
	samples = max(samples, searchSize-r.cursor) // a search needs that much behind it
	r.cursor += samples
	r.lead, r.usualLead = r.lead-samples, r.usualLead-samples
}

// steer follows an echo that came so many samples later than predicted.
func (r *reference) steer(lateness float64) {
	correction := -positionGain * lateness
	r.cursor += correction
	pace := correction / float64(max(quickestPace, min(slowestPace, r.age/3)))
	r.drift = max(-maxDrift, min(maxDrift, r.drift+pace))
}

func (r *reference) next() block {
	b := r.past(0)
	r.sounding = floats.Dot(b[:], b[:]) > blockSize*loud*loud
	r.cursor, r.age, r.unskipped = r.cursor+blockSize+r.drift, r.age+1, r.unskipped+blockSize
	if old := int(r.cursor) - history; old > history {
		r.samples = slices.Delete(r.samples, 0, old)
		r.cursor, r.lastSound = r.cursor-float64(old), r.lastSound-old
	}
	return b
}

// past returns the block that lies so many before the next one.
func (r *reference) past(age int) (b block) {
	whole, part := math.Modf(r.cursor)
	first := int(whole) - age*blockSize - reach + 1
	for tap := range 2 * reach {
		distance := float64(tap-reach+1) - part
		weight := 1.0
		if distance != 0 {
			taper := 1 - distance*distance/(reach*reach)
			weight = math.Sin(math.Pi*distance) / (math.Pi * distance) * taper * taper
		}
		source := r.samples[min(first+tap, len(r.samples)):min(first+tap+blockSize, len(r.samples))]
		floats.AddScaled(b[:len(source)], weight, source)
	}
	return b
}

// recent returns the last n samples that can have echoed in the present block, behind
// which so many of the microphone's wait, and how far they run on past the next block.
func (r *reference) recent(n, waiting int) (samples []float64, lag float64) {
	end := min(len(r.samples), max(len(r.samples)-waiting, int(r.cursor)+blockSize))
	return r.samples[end-n : end], float64(end-blockSize) - r.cursor
}
