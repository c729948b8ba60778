// Package turnend tells a pause to think from the end of a turn. The words, the voice and the
// end-of-turn model each give odds, which add up; the worse they are, the longer it waits.
package turnend

import (
	"math"
	"time"
)

// Soonest is the silence that ends a turn whose thought is complete.
const Soonest = 550 * time.Millisecond

const (
	// waitPerPoint is added to Soonest for each point that the odds are below 0.
	waitPerPoint = 1500 * time.Millisecond

	// The voice counts for the turn's end once it has faded by more than evenFade, in dB.
	evenFade, pointsPerDecibel, maxFade = 5.5, 0.6, 10

	// The model takes most pauses for ends, so it must be surer than evenModel to count for one.
	evenModel, modelWeight = 2.5, 0.4
)

// Odds are points for the turn being over, or against it if negative.
type Odds float64

// Unfinished are the odds that nothing can outweigh.
const Unfinished Odds = -100

// A Pause is what was said up to a silence.
type Pause struct {
	Text     string
	Language string  // may be empty
	Closing  float32 // how sure the recogniser is of the text's last mark; 0 if it does not tell
	PCM      []int16 // the last of the speech, at 16 kHz
}

// Odds goes by the words and the voice.
func (p Pause) Odds() Odds {
	words := p.words()
	if words == Unfinished {
		return Unfinished
	}
	return words + Odds(pointsPerDecibel*(min(fade(p.PCM), maxFade)-evenFade))
}

// Given adds the Model's chance.
func (o Odds) Given(chance float32) Odds { return o + modelWeight*(logit(chance)-evenModel) }

// logit is bounded, since no one witness is that reliable.
func logit(chance float32) Odds {
	p := min(max(float64(chance), 0.05), 0.99)
	return Odds(math.Log(p / (1 - p)))
}

// Wait is the silence that ends the turn.
func (o Odds) Wait() time.Duration {
	return Soonest + time.Duration(max(-o, 0)*Odds(waitPerPoint))
}
