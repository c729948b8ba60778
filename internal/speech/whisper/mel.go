package whisper

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
)

const (
	sampleRate = 16000
	fftSize    = 400
	hopSize    = 160
)

// A melFilter weighs the FFT bins from first on.
type melFilter struct {
	first   int
	weights []float64
}

// melFilters are triangles of equal area on Slaney's scale, as Whisper was trained with.
func melFilters(count int) []melFilter {
	const kneeHertz, kneeMel = 1000, 15
	step := math.Log(6.4) / 27
	top := kneeMel + math.Log(sampleRate/2/kneeHertz)/step
	edge := func(i int) float64 {
		mel := top * float64(i) / float64(count+1)
		if mel < kneeMel {
			return mel * kneeHertz / kneeMel
		}
		return kneeHertz * math.Exp((mel-kneeMel)*step)
	}
	const binHertz = sampleRate / fftSize
	filters := make([]melFilter, count)
	for i := range filters {
		low, middle, high := edge(i), edge(i+1), edge(i+2)
		filters[i].first = int(low/binHertz) + 1
		for hertz := float64(filters[i].first * binHertz); hertz < high; hertz += binHertz {
			height := min((hertz-low)/(middle-low), (high-hertz)/(high-middle))
			filters[i].weights = append(filters[i].weights, height*2/(high-low))
		}
	}
	return filters
}

// spectrogram is Whisper's log-mel input, one band after another, for the
// samples followed by as much silence as fills this many frames.
func spectrogram(samples []float32, filters []melFilter, frames int) []float32 {
	fft := fourier.NewFFT(fftSize)
	taper, frame := make([]float64, fftSize), make([]float64, fftSize)
	for i := range taper {
		taper[i] = 0.5 - 0.5*math.Cos(2*math.Pi*float64(i)/fftSize)
	}
	const silence = -10
	mel := slices.Repeat([]float32{silence}, len(filters)*frames)
	var bins []complex128
	for t := range min(frames, (len(samples)+fftSize)/hopSize) {
		clear(frame)
		for i := range frame {
			at := t*hopSize + i - fftSize/2
			if at = max(at, -at); at < len(samples) {
				frame[i] = taper[i] * float64(samples[at])
			}
		}
		bins = fft.Coefficients(bins, frame)
		for band, filter := range filters {
			power := 0.0
			for i, weight := range filter.weights {
				bin := bins[filter.first+i]
				power += weight * (real(bin)*real(bin) + imag(bin)*imag(bin))
			}
			mel[band*frames+t] = float32(max(math.Log10(power), silence))
		}
	}
	floor := slices.Max(mel) - 8
	for i, level := range mel {
		mel[i] = (max(level, floor) + 4) / 4
	}
	return mel
}
