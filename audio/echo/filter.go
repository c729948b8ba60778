package echo

import (
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
)

const (
	// The filter spans 256 ms, and starts leadIn samples before the loudest echo.
	partitions, leadIn = 32, blockSize * 3 / 2
	// fading is how much weaker each partition is taken to be than the one before, until it is known.
	fading = 0.75
	// wander is how much of a weight's power may change in a block.
	wander = 0.001
	// novelty is how much each block tells. Independent ones would tell 0.5, but speech repeats itself.
	novelty = 0.15
	// While the user seems to speak, the error counts as this much noisier.
	wariness = 20
	// Only so many partitions are cut back to their length in each block, as that costs the most.
	trimmed = 4
)

// A partition is one block's length of the room's response.
type partition struct {
	weights  spectrum
	variance powers  // of the weights' errors
	energy   float64 // the weights' mean power
}

// An input is the speaker's sound of two blocks.
type input struct {
	spectrum spectrum
	power    powers
	peaks    float64 // its mean fourth power, with which distortion grows
}

// The filter is a partitioned Kalman filter in the frequency domain. Its steps
// shrink as its error grows, so the user's voice does not lead it astray.
type filter struct {
	fft        *fourier.FFT
	partitions [partitions]partition
	inputs     [partitions]*input // the newest first
	played     [frameSize]float64
	errorPower powers
	turn       int
	outlook
}

// An outlook is what goes with a prediction, all in power.
type outlook struct {
	uncertainty powers  // its likely error
	envelope    powers  // its size, whatever the phases
	tail        powers  // the part of that from the last partitions
	overdrive   float64 // the echo of the peaks
}

func newFilter() *filter {
	f := &filter{fft: fourier.NewFFT(frameSize)}
	for age := range f.inputs {
		f.inputs[age] = new(input)
	}
	return f
}

// reset forgets the room, and expects an echo with this gain in power.
func (f *filter) reset(gain float64) {
	f.outlook = outlook{}
	for age := range f.partitions {
		f.partitions[age] = partition{}
		floats.AddConst(gain, f.partitions[age].variance[:])
		if age > leadIn/blockSize {
			gain *= fading
		} else if age == leadIn/blockSize {
			gain /= 4
		}
	}
}

// doubt allows that this share of the response's power has changed.
func (f *filter) doubt(share float64) {
	for age := range f.partitions {
		p := &f.partitions[age]
		for bin, weight := range p.weights {
			p.variance[bin] = max(p.variance[bin], share*(power(weight)+p.energy)/2)
		}
	}
}

// refill replaces what was played, after the delay has changed.
func (f *filter) refill(past func(age int) block) {
	for age := partitions; age > 0; age-- {
		played := past(age)
		f.push(&played)
	}
}

func (f *filter) push(played *block) {
	in := f.inputs[partitions-1]
	copy(f.inputs[1:], f.inputs[:])
	f.inputs[0] = in
	copy(f.played[copy(f.played[:], f.played[blockSize:]):], played[:])
	f.fft.Coefficients(in.spectrum[:], f.played[:])
	for bin, z := range in.spectrum {
		in.power[bin] = power(z)
	}
	in.peaks = 0
	for _, x := range f.played {
		in.peaks += x * x * x * x / frameSize
	}
}

// predict takes the next block played, and returns the echo to expect.
func (f *filter) predict(played *block) (estimate block) {
	f.push(played)
	f.outlook = outlook{}
	var sum spectrum
	for age, in := range slices.Backward(f.inputs[:]) {
		p := &f.partitions[age]
		if age == partitions*3/4 {
			f.tail = f.envelope
		}
		for bin := range bins {
			sum[bin] += p.weights[bin] * in.spectrum[bin]
			f.uncertainty[bin] += p.variance[bin] * in.power[bin]
			f.envelope[bin] += power(p.weights[bin]) * in.power[bin]
		}
		f.overdrive += p.energy * in.peaks
	}
	var signal [frameSize]float64
	f.fft.Sequence(signal[:], sum[:])
	for i, x := range signal[blockSize:] {
		estimate[i] = saturate(x / frameSize) // as the microphone does
	}
	return estimate
}

// adapt learns from the error of the last prediction.
func (f *filter) adapt(mic, estimate *block, wary bool) {
	caution := 1.0
	if wary {
		caution = wariness
	}
	var signal [frameSize]float64
	var miss spectrum
	var precision powers
	floats.SubTo(signal[blockSize:], mic[:], estimate[:])
	f.fft.Coefficients(miss[:], signal[:])
	for bin, z := range miss {
		f.errorPower[bin] += (power(z) - f.errorPower[bin]) / 4
		precision[bin] = 1 / (f.uncertainty[bin] + caution*f.errorPower[bin] + rounding)
	}
	for age, in := range f.inputs {
		p := &f.partitions[age]
		for bin := range bins {
			step := p.variance[bin] * precision[bin]
			p.weights[bin] += scale(conj(in.spectrum[bin])*miss[bin], step)
			p.variance[bin] += wander*((power(p.weights[bin])+p.energy/8)-p.variance[bin]) - novelty*step*in.power[bin]*p.variance[bin]
		}
	}
	f.trim(leadIn / blockSize)
	for range trimmed {
		f.turn = (f.turn + 1) % partitions
		f.trim(f.turn)
	}
}

// trim removes what a partition has learnt beyond its own block, which would wrap around.
func (f *filter) trim(age int) {
	p, taps := &f.partitions[age], f.taps(age)
	f.fft.Coefficients(p.weights[:], taps[:])
	p.energy = floats.Dot(taps[:], taps[:])
}

func (f *filter) taps(age int) (taps [frameSize]float64) {
	f.fft.Sequence(taps[:], f.partitions[age].weights[:])
	floats.Scale(1.0/frameSize, taps[:blockSize])
	clear(taps[blockSize:])
	return taps
}

// response is the room's impulse response, as far as it is known.
func (f *filter) response() []float64 {
	response := make([]float64, 0, partitions*blockSize)
	for age := range f.partitions {
		taps := f.taps(age)
		response = append(response, taps[:blockSize]...)
	}
	return response
}
