package vad

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/dsp/window"
	"gonum.org/v1/gonum/floats"
)

const (
	windowSize = 640 // three periods of a deep voice
	fftSize    = 1024
	bins       = fftSize/2 + 1

	// Bands, in bins.
	lowBin    = 100 * fftSize / sampleRate
	murmurBin = 400 * fftSize / sampleRate
	middleBin = 1000 * fftSize / sampleRate
	highBin   = 3500 * fftSize / sampleRate
	topBin    = 7500 * fftSize / sampleRate

	// Pitch periods, in samples.
	shortestPeriod = sampleRate / 500
	longestPeriod  = sampleRate / 65

	// The noise in a bin is its lowest smoothed power over the last second or two.
	noiseBlocks, noiseBlockFrames = 6, 16
	smoothing                     = 0.7
	neighbours                    = 4
	troughToPeak                  = 6
	roundingNoise                 = windowSize / 8 // what 16-bit samples leave in a bin
	// A stream may open on a word, so nothing counts as noise until there was time for it to change.
	openingFrames = 14
)

// features describe the sound around one frame, with the steady noise taken out.
type features struct {
	energy      float64
	aboveNoise  float64 // power over noise, in the band where that is highest
	period      int     // of the likeliest pitch
	periodicity float64 // 1 if it repeats exactly
	openness    float64 // power above the murmur of an "m", over the power in it
	movement    float64 // 0 if the spectrum has the shape that it had a moment ago
}

type analyzer struct {
	fft     *fourier.FFT
	taper   []float64
	overlap []float64 // the taper's own autocorrelation, which biases every other
	recent  []float64 // the last windowSize samples
	frames  int

	smoothed [bins]float64
	troughs  [noiseBlocks][bins]float64
	shapes   [2][highBin]float64 // of the last frames, as unit vectors

	signal   []float64
	spectrum []complex128
}

func newAnalyzer() *analyzer {
	a := &analyzer{
		fft:    fourier.NewFFT(fftSize),
		taper:  window.Hann(slices.Repeat([]float64{1}, windowSize)),
		recent: make([]float64, windowSize),
		signal: make([]float64, fftSize),
	}
	for lag := range longestPeriod + 2 {
		a.overlap = append(a.overlap, floats.Dot(a.taper[lag:], a.taper[:windowSize-lag])/floats.Dot(a.taper, a.taper))
	}
	for block := range a.troughs {
		a.forget(block)
	}
	return a
}

func (a *analyzer) forget(block int) {
	for bin := range bins {
		a.troughs[block][bin] = math.MaxFloat64
	}
}

func (a *analyzer) next(frame []int16) (f features) {
	copy(a.recent, a.recent[FrameSize:])
	for i, sample := range frame {
		a.recent[windowSize-FrameSize+i] = float64(sample)
	}
	// Until the window is full, its leading zeros would pass for a quiet room.
	if a.frames++; a.frames*FrameSize < windowSize {
		return f
	}
	clear(a.signal)
	floats.MulTo(a.signal[:windowSize], a.recent, a.taper)
	a.spectrum = a.fft.Coefficients(a.spectrum, a.signal)
	if a.frames%noiseBlockFrames == 0 {
		a.forget(a.block())
	}

	var powers, ratio [bins]float64
	for bin, value := range a.spectrum {
		powers[bin] = real(value)*real(value) + imag(value)*imag(value)
	}
	var shape [highBin]float64
	for bin := lowBin; bin < topBin; bin++ {
		power := powers[bin]
		if a.smoothed[bin] == 0 { // one bin of one frame may be near zero by chance
			a.smoothed[bin] = max(power, mean(powers[bin-neighbours:bin+neighbours+1]))
		}
		noise := a.trackNoise(bin, power)
		clean := max(power-troughToPeak*noise, 0)
		ratio[bin] = power / noise
		f.energy += clean
		if bin < highBin {
			shape[bin] = math.Sqrt(clean)
		}
	}
	f.aboveNoise = max(mean(ratio[lowBin:middleBin]), mean(ratio[middleBin:highBin]), mean(ratio[highBin:topBin]))
	if length := floats.Norm(shape[:], 2); length > 0 {
		floats.Scale(1/length, shape[:])
		murmur := floats.Dot(shape[:murmurBin], shape[:murmurBin])
		f.openness = (1 - murmur) / murmur
		f.movement = 1 - max(floats.Dot(shape[:], a.shapes[0][:]), floats.Dot(shape[:], a.shapes[1][:]))
		if f.aboveNoise > minAboveNoise { // the pitch is half of the work, and a quiet room has none
			f.period, f.periodicity = a.pitch(shape[:])
		}
	}
	a.shapes[a.frames%len(a.shapes)] = shape
	return f
}

func mean(band []float64) float64 { return floats.Sum(band) / float64(len(band)) }

func (a *analyzer) block() int { return a.frames / noiseBlockFrames % noiseBlocks }

func (a *analyzer) trackNoise(bin int, power float64) float64 {
	a.smoothed[bin] = smoothing*a.smoothed[bin] + (1-smoothing)*power + 1
	trough := &a.troughs[a.block()][bin]
	*trough = min(*trough, a.smoothed[bin])
	noise := *trough
	for block := range a.troughs {
		noise = min(noise, a.troughs[block][bin])
	}
	if a.frames < openingFrames {
		return roundingNoise
	}
	return noise + roundingNoise
}

// pitch finds the highest peak of the autocorrelation. Taking it from magnitudes
// rather than powers keeps one strong resonance from passing for a row of harmonics.
func (a *analyzer) pitch(magnitudes []float64) (period int, periodicity float64) {
	clear(a.spectrum)
	for bin, magnitude := range magnitudes {
		a.spectrum[bin] = complex(magnitude, 0)
	}
	r := a.fft.Sequence(a.signal, a.spectrum)
	for lag := shortestPeriod; lag <= longestPeriod; lag++ {
		if r[lag] > r[lag-1] && r[lag] >= r[lag+1] && (period == 0 || r[lag] > r[period]) {
			period = lag
		}
	}
	if period == 0 {
		return 0, 0
	}
	return period, r[period] / r[0] / a.overlap[period]
}
