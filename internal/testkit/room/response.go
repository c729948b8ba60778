package room

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"

	"qwenaudio/audio"
)

const (
	blockSize = 128
	// The levels of the first few reflections and of all the rest, against the direct sound.
	earlyLevel, lateLevel = -12, -6
	earlyCount, earlyEnd  = 6, rate / 50
)

// response is the room's impulse response, as heard through a small speaker.
func (r Room) response(seed uint64) []float64 {
	random := newRandom(seed)
	taps := make([]float64, max(earlyEnd, audio.Count(r.Reverb, rate)))
	for i := range taps {
		taps[i] = random.NormFloat64() * amplitude(-60*float64(i)/float64(len(taps)))
	}
	floats.Scale(amplitude(lateLevel)/floats.Norm(taps, 2), taps)
	taps[0] = 1
	for range earlyCount {
		taps[1+random.IntN(earlyEnd-1)] += amplitude(earlyLevel) * (2*random.Float64() - 1)
	}
	body, treble := newResonator(900, 3000), newResonator(2500, 1200)
	for i, x := range taps {
		taps[i] = body.next(x) + treble.next(x)/2
	}
	floats.Scale(amplitude(r.Gain)/floats.Norm(taps, 2), taps)
	return taps
}

// A resonator passes the band around one frequency.
type resonator struct{ a1, a2, gain, x1, x2, y1, y2 float64 }

func newResonator(hertz, width float64) *resonator {
	radius := math.Exp(-math.Pi * width / rate)
	square := radius * radius
	return &resonator{a1: (1 + square) * math.Cos(2*math.Pi*hertz/rate), a2: -square, gain: (1 - square) / 2}
}

func (r *resonator) next(x float64) float64 {
	y := r.gain*(x-r.x2) + r.a1*r.y1 + r.a2*r.y2
	r.x1, r.x2, r.y1, r.y2 = x, r.x1, y, r.y1
	return y
}

// A convolver applies a long response, a block at a time.
type convolver struct {
	fft    *fourier.FFT
	parts  [][]complex128
	inputs [][]complex128 // the newest first
	last   []float64
}

func newConvolver(taps []float64) *convolver {
	c := &convolver{fft: fourier.NewFFT(2 * blockSize), last: make([]float64, blockSize)}
	for part := range slices.Chunk(taps, blockSize) {
		padded := make([]float64, 2*blockSize)
		floats.ScaleTo(padded[:len(part)], 1.0/(2*blockSize), part)
		c.parts = append(c.parts, c.fft.Coefficients(nil, padded))
	}
	return c
}

func (c *convolver) next(block []float64) []float64 {
	c.inputs = slices.Insert(c.inputs[:min(len(c.inputs), len(c.parts)-1)], 0, c.fft.Coefficients(nil, slices.Concat(c.last, block)))
	c.last = block
	sum := make([]complex128, blockSize+1)
	for age, input := range c.inputs {
		for bin, weight := range c.parts[age] {
			sum[bin] += weight * input[bin]
		}
	}
	return c.fft.Sequence(nil, sum)[blockSize:]
}
