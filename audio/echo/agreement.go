package echo

import "math"

const (
	agreementMemory = 0.75
	// The rest is echo when it leans on the prediction by this many standard deviations.
	deviations = 5
	// A changed room makes the lean half the rest's power, and a click at the change less.
	mostlyEcho, partlyEcho = 0.25, 0.1
	// timingDoubt keeps a frame with little echo from steering the clock.
	timingDoubt = 20
)

// agreement tells a wrong prediction from the user's voice. Both leave a loud
// rest, but the phases of a voice have nothing to do with those of the prediction.
type agreement struct {
	lean     complex128 // of the rest on the prediction
	variance float64    // that chance would give it
	left     float64
	lateness float64 // of the last frame's echo, in samples
}

func (a *agreement) follow(f *frame, residue, noise *powers) {
	a.lean = scale(a.lean, agreementMemory)
	a.left *= agreementMemory
	a.variance *= agreementMemory * agreementMemory
	var slope, certainty float64
	for bin := lowBin; bin < highBin; bin++ {
		echo, product := power(f.echo[bin]), f.rest[bin]*conj(f.echo[bin])
		weight := 1 / (echo + f.power[bin] + 10*noise[bin] + rounding)
		a.lean += scale(product, weight)
		a.variance += power(product) * weight * weight / 2
		a.left += f.power[bin] * weight

		frequency := 2 * math.Pi * float64(bin) / frameSize
		weight = frequency / (f.power[bin] + residue[bin] + noise[bin] + rounding)
		slope -= imag(product) * weight
		certainty += frequency * echo * weight
	}
	a.lateness = slope / (certainty + timingDoubt)
}

// leans reports a lean that is no chance, and is at least this share of the rest.
func (a *agreement) leans(share float64) bool {
	return power(a.lean) > max(deviations*deviations*a.variance, share*share*a.left*a.left)
}

// mistimed reports a lean that comes of being early or late by less than a sample, which steering mends.
func (a *agreement) mistimed() bool { return math.Abs(imag(a.lean)) > math.Abs(real(a.lean)) }
