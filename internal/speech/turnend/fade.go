package turnend

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	frameSize  = 256
	lastFrames = 12   // about a syllable
	audible    = 0.01 // 20 dB down is a gap, or the room's echo
)

// fade is how many dB the last syllable is below the rest of the speech. A voice
// trails off at the end of a sentence, and keeps its level when it has more to say.
func fade(pcm []int16) float64 {
	powers := []float64{1}
	for frame := range slices.Chunk(pcm, frameSize) {
		power := 1.0
		for _, sample := range frame {
			power += float64(sample) * float64(sample)
		}
		powers = append(powers, power)
	}
	floor := audible * slices.Max(powers)
	speech := mean(slices.DeleteFunc(slices.Clone(powers), func(power float64) bool { return power < floor }))
	for powers[len(powers)-1] < audible*speech {
		powers = powers[:len(powers)-1]
	}
	return 10 * math.Log10(speech/mean(powers[max(len(powers)-lastFrames, 0):]))
}

func mean(values []float64) float64 { return floats.Sum(values) / float64(len(values)) }
