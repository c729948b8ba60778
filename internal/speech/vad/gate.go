package vad

import (
	"context"
	"math"
)

// Durations are in frames.
const (
	// A voice is a pitch that glides and a spectrum that moves. Noise and clicks
	// have no pitch, and hum and beeps do not move.
	voicedToBegin  = 4
	movingToBegin  = 3
	voicedToResume = 3
	minPeriodicity = 0.4
	maxPitchStep   = 0.12
	minMovement    = 0.005
	// A rough voice repeats less exactly. Such a frame counts for half.
	roughPeriodicity = 0.3

	// For this long after a vowel any sound counts, as it may be a consonant.
	consonantReach = 25
	// For this long any pitch counts, as more words are likely.
	sentenceReach = 90
	// A sentence often ends in a creak, which has no pitch. Sound that lasts longer
	// than a click, within 20 dB of the speaker, passes for a vowel there.
	creakFrames = 5
	creakLevel  = 0.01

	minAboveNoise = 8    // against the noise's troughs; about 4 dB over its mean
	echoLevel     = 3e-4 // 35 dB below the speaker is the room, not a word
	loudnessDecay = 0.98
)

// A Gate is a Detector that needs no model. It does not hear whispers, and takes music for speech.
type Gate struct {
	analyzer *analyzer
	waiting  []int16

	period                 int     // of the last frame, or 0 if it had no pitch
	voiced, moving         float64 // frames in the current run of pitch
	loud                   int     // frames in the current run of loud sound
	sinceVoice, sinceVowel int
	loudness               float64
}

// NewGate begins a stream.
func NewGate() *Gate {
	return &Gate{analyzer: newAnalyzer(), sinceVoice: sentenceReach, sinceVowel: sentenceReach}
}

// Detect implements Detector.
func (g *Gate) Detect(_ context.Context, pcm []int16) (speech []bool, _ error) {
	for g.waiting = append(g.waiting, pcm...); len(g.waiting) >= FrameSize; g.waiting = g.waiting[FrameSize:] {
		speech = append(speech, g.judge(g.analyzer.next(g.waiting[:FrameSize])))
	}
	return speech, nil
}

func (g *Gate) judge(f features) bool {
	g.loudness *= loudnessDecay
	audible := f.aboveNoise > minAboveNoise && f.energy > echoLevel*g.loudness
	g.followPitch(f, audible)
	g.sinceVoice++
	g.sinceVowel++
	begins := g.voiced >= voicedToBegin && g.moving >= movingToBegin
	if begins || g.voiced >= voicedToResume && g.sinceVoice < sentenceReach {
		g.sinceVoice, g.sinceVowel = 0, 0
		g.loudness = max(g.loudness, f.energy)
	}
	if g.loud++; !audible || f.energy < creakLevel*g.loudness {
		g.loud = 0
	}
	if g.loud >= creakFrames && g.sinceVowel < consonantReach && g.sinceVoice < sentenceReach {
		g.sinceVowel = 0
	}
	return audible && g.sinceVowel < consonantReach
}

func (g *Gate) followPitch(f features, audible bool) {
	previous, weight := g.period, 1.0
	if g.period = f.period; f.periodicity < minPeriodicity {
		weight = 0.5
	}
	switch {
	case !audible || f.periodicity < roughPeriodicity:
		g.period, g.voiced, g.moving = 0, 0, 0
	case math.Abs(float64(f.period-previous)) > maxPitchStep*float64(previous):
		g.voiced, g.moving = weight, 0
	case f.movement < minMovement:
		g.voiced, g.moving = g.voiced+weight, 0
	default:
		g.voiced, g.moving = g.voiced+weight, g.moving+weight
	}
}
