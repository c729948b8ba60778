// Package turnend tells a pause to think from the end of a turn. The words, the voice and the
// end-of-turn model each give odds, which add up; the worse they are, the longer it waits.
package turnend

import (
	"math"
	"time"
)

// Soonest is the silence that ends a turn whose thought is complete.
const Soonest = 600 * time.Millisecond

const (
	// waitPerPoint is added to Soonest for each point that the odds are below 0.
	waitPerPoint = 500 * time.Millisecond

	// The voice counts for the turn's end once it has faded by more than evenFade, in dB.
	evenFade, pointsPerDecibel, maxFade = 4.5, 0.6, 10

	// The model takes most pauses for ends, so it must be surer than evenLogit to count for one.
	evenLogit, pointsPerLogit, lowestLogit = 2.5, 0.6, -3
)

// Odds are points for the turn being over, or against it if negative.
type Odds float64

// Unfinished are the odds that nothing can outweigh.
const Unfinished Odds = -100

// Weigh takes all the words so far, and the 16 kHz speech that they end with. The language may be empty.
func Weigh(text, language string, pcm []int16) Odds {
	words := weighWords(text, language)
	if words == Unfinished {
		return Unfinished
	}
	return words + Odds(pointsPerDecibel*(min(fade(pcm), maxFade)-evenFade))
}

// Given adds the Model's chance.
func (o Odds) Given(chance float32) Odds {
	logit := math.Log(float64(chance) / max(1-float64(chance), 0.01))
	return o + Odds(pointsPerLogit*(max(logit, lowestLogit)-evenLogit))
}

// Wait is the silence that ends the turn.
func (o Odds) Wait() time.Duration {
	return Soonest + time.Duration(max(-o, 0)*Odds(waitPerPoint))
}
