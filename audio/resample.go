package audio

import (
	"math"
	"slices"
)

// The filter is a Kaiser-windowed sinc: flat to 6 kHz when the lower rate is
// 16 kHz, with aliases some 90 dB down.
const (
	zeroCrossings = 24 // on each side
	kaiserBeta    = 8.6
	cutoff        = 0.9 // of the lower Nyquist frequency
	// maxPhases bounds the filter's size for rates with no useful common
	// divisor. All the usual pairs need fewer, and so are exact.
	maxPhases = 1024
)

// A Resampler converts one stream between two rates, without shifting it in time.
type Resampler struct {
	up, down int         // the ratio of the rates, in lowest terms
	reach    int         // input samples that the filter sees on each side
	phases   [][]float32 // taps by position between two input samples; nil until used
	input    []float32   // from the next output's first tap onwards
	offset   int         // of the next output, in 1/up of an input sample
}

// NewResampler returns a Resampler between two positive rates.
func NewResampler(from, to int) *Resampler {
	divisor := gcd(from, to)
	r := &Resampler{up: to / divisor, down: from / divisor}
	r.reach = int(math.Ceil(zeroCrossings / r.bandwidth()))
	r.phases = make([][]float32, min(r.up, maxPhases))
	r.reset()
	return r
}

// Resample converts a whole recording.
func Resample(pcm []int16, from, to int) []int16 {
	r := NewResampler(from, to)
	return append(r.Process(pcm), r.Flush()...)
}

// Process converts the next samples into a new slice. It holds back the last few milliseconds.
func (r *Resampler) Process(pcm []int16) []int16 {
	if r.up == r.down {
		return slices.Clone(pcm)
	}
	r.input = slices.Grow(r.input, len(pcm))
	for _, sample := range pcm {
		r.input = append(r.input, float32(sample))
	}
	out := make([]int16, 0, len(pcm)*r.up/r.down+1)
	start := 0
	for start+2*r.reach <= len(r.input) {
		taps := r.taps(r.offset * len(r.phases) / r.up)
		out = append(out, clip(float64(dot(taps, r.input[start:]))))
		r.offset += r.down
		start += r.offset / r.up
		r.offset %= r.up
	}
	r.input = slices.Delete(r.input, 0, start)
	return out
}

// Flush returns what Process held back, and readies r for a new stream.
func (r *Resampler) Flush() []int16 {
	if r.up == r.down {
		return nil
	}
	defer r.reset()
	return r.Process(make([]int16, r.reach))
}

func (r *Resampler) reset() {
	r.input, r.offset = make([]float32, r.reach-1), 0
}

// bandwidth is the share of the input's spectrum that passes.
func (r *Resampler) bandwidth() float64 {
	return cutoff * min(1, float64(r.up)/float64(r.down))
}

func (r *Resampler) taps(phase int) []float32 {
	if r.phases[phase] != nil {
		return r.phases[phase]
	}
	taps := make([]float32, 2*r.reach)
	centre := float64(r.reach-1) + float64(phase)/float64(len(r.phases))
	bandwidth := r.bandwidth()
	gain := bandwidth / besselI0(kaiserBeta)
	for i := range taps {
		x := float64(i) - centre
		edge := x / float64(r.reach)
		taps[i] = float32(gain * sinc(bandwidth*x) * besselI0(kaiserBeta*math.Sqrt(1-edge*edge)))
	}
	r.phases[phase] = taps
	return taps
}

// dot takes an even number of taps. Two sums let the additions overlap.
func dot(taps, input []float32) float32 {
	input = input[:len(taps)]
	var even, odd float32
	for i := 1; i < len(taps); i += 2 {
		even += taps[i-1] * input[i-1]
		odd += taps[i] * input[i]
	}
	return even + odd
}

func sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Sin(math.Pi*x) / (math.Pi * x)
}

func besselI0(x float64) float64 {
	sum, term := 1.0, 1.0
	for k := 1.0; term > 1e-9*sum; k++ {
		term *= x * x / (4 * k * k)
		sum += term
	}
	return sum
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
