package echo

import (
	"math"
	"math/rand/v2"
)

const (
	// The noise in a bin is its lowest smoothed power over the last few seconds, scaled up to the mean.
	noiseWindows, noiseWindow = 6, second / 2
	noiseSmoothing            = 8
	troughToMean              = 2.2
)

// noise follows the room's steady sound.
type noise struct {
	power    powers
	smoothed powers
	troughs  [noiseWindows]powers
	blocks   int
	random   *rand.Rand
}

func newNoise() *noise { return &noise{random: rand.New(rand.NewPCG(1, 1))} }

// follow takes a frame. While there is echo in it, the noise can only be found lower.
func (n *noise) follow(heard *powers, echo bool) {
	if !echo || n.blocks <= noiseSmoothing || (n.blocks+1)%noiseWindow != 0 {
		n.blocks++
	}
	window := n.blocks / noiseWindow % noiseWindows
	for bin, power := range heard {
		n.smoothed[bin] += (power - n.smoothed[bin]) / float64(min(n.blocks, noiseSmoothing))
	}
	if n.blocks%noiseWindow == 0 {
		n.troughs[window] = n.smoothed
	}
	for bin, smoothed := range n.smoothed {
		least := min(smoothed, n.troughs[window][bin])
		n.troughs[window][bin] = least
		for w := range n.troughs {
			if n.blocks <= noiseSmoothing { // too few to tell a trough from chance
				n.troughs[w][bin] = smoothed
			}
			least = min(least, n.troughs[w][bin])
		}
		n.power[bin] = troughToMean * least
	}
}

// fill applies gains, and makes up the noise that they remove. Without it, a voice
// detector would learn that the room is silent, and then be startled by it.
func (n *noise) fill(s *spectrum, gains *powers) *spectrum {
	for bin, gain := range gains {
		made := complex(n.random.NormFloat64(), n.random.NormFloat64())
		s[bin] = scale(s[bin], gain) + scale(made, math.Sqrt((1-gain*gain)*n.power[bin]))
	}
	return s
}
