package echo

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/dsp/window"
	"gonum.org/v1/gonum/floats"
)

const (
	// The last heardSize samples of the microphone's are sought in the last searchSize of the speaker's.
	heardSize, searchSize = 4096, 16384
	searchEvery           = 10
	// longestDelay is the longest that the assistant stays deaf for while it does not know the delay.
	longestDelay = second * 6 / 10
	// A peak counts if it stands this far out of the rest, twice running and in the same place.
	prominence = 8
	// Speech has too little outside this band, in hertz.
	searchFrom, searchTo = 150, 5000
)

// The locator finds the echo's delay by cross-correlation, giving every frequency the same weight.
type locator struct {
	fft    *fourier.FFT
	taper  []float64
	heard  []float64
	blocks int
	last   float64 // where the last search found a peak, if it did

	signal       []float64
	cross, other []complex128
}

func newLocator() *locator {
	return &locator{
		fft:   fourier.NewFFT(searchSize),
		taper: window.Tukey{Alpha: 0.1}.Transform(slices.Repeat([]float64{1}, heardSize)),
		heard: make([]float64, heardSize), signal: make([]float64, searchSize),
	}
}

// add reports whether it is time to search again.
func (l *locator) add(mic *block) bool {
	copy(l.heard[copy(l.heard, l.heard[blockSize:]):], mic[:])
	l.blocks++
	return l.blocks%searchEvery == 0
}

// forget drops what was heard before a change, which would point to the old delay.
func (l *locator) forget() {
	clear(l.heard)
	l.blocks, l.last = 0, math.NaN()
}

// find returns the delay, in samples, of the loudest echo or else of the start of a known response.
// cursor is the present delay, against which successive peaks are compared.
func (l *locator) find(played, response []float64, cursor float64) (delay float64, ok bool) {
	clear(l.signal)
	floats.MulTo(l.signal[searchSize-heardSize:], l.heard, l.taper)
	l.cross = l.fft.Coefficients(l.cross, l.signal)
	l.correlate(played)
	if response != nil {
		clear(l.signal[copy(l.signal, response):])
		l.correlate(l.signal)
	}
	for bin, z := range l.cross {
		if hertz := bin * rate / searchSize; hertz < searchFrom || hertz > searchTo || z == 0 {
			l.cross[bin] = 0
		} else {
			l.cross[bin] = scale(z, 1/math.Sqrt(power(z)))
		}
	}
	delay, ok = peak(l.fft.Sequence(l.signal, l.cross))
	previous := l.last
	if l.last = math.NaN(); ok {
		l.last = delay - cursor
	}
	return delay, math.Abs(l.last-previous) < 2
}

func (l *locator) correlate(with []float64) {
	l.other = l.fft.Coefficients(l.other, with)
	for bin, z := range l.other {
		l.cross[bin] *= conj(z)
	}
}

// peak finds the highest point of a circular correlation, between samples. It may be upside down, as a speaker may.
func peak(r []float64) (position float64, prominent bool) {
	at := func(i int) float64 { return r[(i+searchSize)%searchSize] }
	best := 0
	for i := -2 * leadIn; i < searchSize-heardSize; i++ {
		if math.Abs(at(i)) > math.Abs(at(best)) {
			best = i
		}
	}
	before, top, after := at(best-1), at(best), at(best+1)
	between := (before - after) / (2 * (before - 2*top + after))
	return float64(best) + between, math.Abs(between) < 1 && top*top > prominence*prominence*floats.Dot(r, r)/searchSize
}

// gain is the power of what was heard over that of what was played so many samples before.
func (l *locator) gain(played []float64, delay float64) float64 {
	source := played[max(0, searchSize-heardSize-int(delay)):min(searchSize, searchSize-int(delay))]
	return floats.Dot(l.heard, l.heard) / (floats.Dot(source, source) + heardSize*faint*faint)
}
