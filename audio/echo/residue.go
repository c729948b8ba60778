package echo

import "gonum.org/v1/gonum/floats"

// The causes of residue.
const (
	unlearnt = iota // the filter's own doubt
	smeared         // errors in proportion to the echo's envelope
	leaked          // and to the echo itself
	spread          // distortion, which puts power where the speaker was given none
	clipped         // the same, of the peaks
	late            // reverberation that outlasts the filter
	causes
)

const (
	lateDecay = 0.88 // a second to fall by 60 dB
	// surprise is the most by which one frame counts as exceeding what was expected.
	surprise = 10
	// A weight stays within this factor of its first value, so that it can come back.
	weightRange = 300
)

var firstWeights = [causes]float64{unlearnt: 0.3, smeared: 0.003, leaked: 0.003, spread: 0.003, clipped: 1e-8, late: 0.3}

// residue predicts the power of the echo that the filter leaves, as a sum of causes whose weights it learns.
type residue struct {
	causes, weights [bins][causes]float64
	expected        powers
}

func newResidue() *residue {
	r := new(residue)
	for bin := range r.weights {
		r.weights[bin] = firstWeights
	}
	return r
}

func (r *residue) expect(filter *outlook, f *frame) *powers {
	broad := floats.Sum(filter.envelope[:]) / bins
	for bin := range bins {
		c := &r.causes[bin]
		*c = [causes]float64{
			unlearnt: (c[unlearnt] + filter.uncertainty[bin]) / 2,
			smeared:  (c[smeared] + filter.envelope[bin]) / 2,
			leaked:   (c[leaked] + power(f.echo[bin])) / 2,
			spread:   (c[spread] + broad) / 2,
			clipped:  (c[clipped] + filter.overdrive) / 2,
			late:     lateDecay*c[late] + (1-lateDecay)*filter.tail[bin],
		}
		r.expected[bin] = floats.Dot(c[:], r.weights[bin][:])
	}
	return &r.expected
}

// learn shares the last prediction's error among the causes, by their part in it.
func (r *residue) learn(left, noise *powers, rate float64) {
	for bin := range bins {
		total := r.expected[bin] + noise[bin] + rounding
		step := rate * (min(left[bin]/total, surprise) - 1) / total
		for cause, weight := range r.weights[bin] {
			weight *= 1 + step*weight*r.causes[bin][cause]
			r.weights[bin][cause] = max(firstWeights[cause]/weightRange, min(firstWeights[cause]*weightRange, weight))
		}
	}
}
