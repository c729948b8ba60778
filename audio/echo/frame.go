package echo

import (
	"math"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
)

const (
	// Judgements rest on the bins from 125 Hz to 5 kHz.
	lowBin, highBin = 2, 80
	// rounding is the power that 16-bit samples leave in a bin.
	rounding = blockSize / 12.0
)

// A frame is the last two blocks, tapered.
type frame struct {
	echo, rest spectrum // what the filter predicted, and what that leaves of the microphone's sound
	power      powers   // of the rest
}

// cancelled reports whether the filter took 6 dB off, or left little but noise.
func (f *frame) cancelled(noise *powers) bool {
	var heard float64
	for bin := lowBin; bin < highBin; bin++ {
		heard += power(f.echo[bin] + f.rest[bin])
	}
	return floats.Sum(f.power[lowBin:highBin]) < max(heard/4, 3*floats.Sum(noise[lowBin:highBin]))
}

// The framer turns blocks into overlapping frames, and back.
type framer struct {
	fft        *fourier.FFT
	taper      [frameSize]float64
	echo, rest [frameSize]float64
	frame      frame
	overlap    block
}

func newFramer() *framer {
	f := &framer{fft: fourier.NewFFT(frameSize)}
	for i := range f.taper {
		f.taper[i] = math.Sin(math.Pi * (float64(i) + 0.5) / frameSize)
	}
	return f
}

func (f *framer) analyse(mic, estimate *block) *frame {
	copy(f.echo[copy(f.echo[:], f.echo[blockSize:]):], estimate[:])
	floats.SubTo(f.rest[copy(f.rest[:], f.rest[blockSize:]):], mic[:], estimate[:])
	var tapered [frameSize]float64
	if clear(f.frame.echo[:]); f.echo != ([frameSize]float64{}) {
		f.fft.Coefficients(f.frame.echo[:], floats.MulTo(tapered[:], f.echo[:], f.taper[:]))
	}
	f.fft.Coefficients(f.frame.rest[:], floats.MulTo(tapered[:], f.rest[:], f.taper[:]))
	for bin, z := range f.frame.rest {
		f.frame.power[bin] = power(z)
	}
	return &f.frame
}

// synthesise returns the older block of a frame.
func (f *framer) synthesise(s *spectrum) (out block) {
	var signal [frameSize]float64
	floats.Mul(f.fft.Sequence(signal[:], s[:]), f.taper[:])
	floats.Scale(1.0/frameSize, signal[:])
	floats.AddTo(out[:], f.overlap[:], signal[:blockSize])
	f.overlap = block(signal[blockSize:])
	return out
}
