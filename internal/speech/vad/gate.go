package vad

import (
	"context"
	"math"
	"slices"
)

// Durations are in frames.
const (
	// A voice is a pitch that glides and a spectrum that moves. Noise and clicks
	// have no pitch, and hum and beeps do not move.
	voicedToBegin  = 3
	movingToBegin  = 2
	voicedToResume = 3
	minPeriodicity = 0.4
	maxPitchStep   = 0.12
	minMovement    = 0.005
	maxMovement    = 0.4 // more is noise that has a pitch by chance
	// A rough voice repeats less exactly. Such a frame counts for half.
	roughPeriodicity = 0.3

	// A knock or a cough rings too, but only as it dies away: 6 dB below its peak of a moment ago.
	peakFrames = 8
	dyingLevel = 0.25
	// No voice holds as still as a note. For a while after one, it takes more movement than the change to the next note makes.
	noteFrames      = 4
	noteMovement    = 0.001
	movingOverNotes = 5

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

// A Gate is a Detector that needs no model. It does not hear whispers, and may take a song or a band for speech.
type Gate struct {
	analyzer *analyzer
	waiting  []int16

	period                            int     // of the last frame, or 0 if it had no pitch
	voiced, moving                    float64 // frames in the current run of pitch
	loud                              int     // frames in the current run of loud sound
	still                             int     // frames in the current run of a note
	sinceVoice, sinceVowel, sinceNote int
	energies                          [peakFrames]float64 // of the last frames
	loudness                          float64
}

// NewGate begins a stream.
func NewGate() *Gate {
	return &Gate{analyzer: newAnalyzer(), sinceVoice: sentenceReach, sinceVowel: sentenceReach, sinceNote: sentenceReach}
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
	g.followNotes(f, audible)
	copy(g.energies[1:], g.energies[:])
	g.energies[0] = f.energy
	g.sinceVoice++
	g.sinceVowel++
	if g.hearsVoice() {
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

func (g *Gate) hearsVoice() bool {
	switch {
	case g.sinceNote < sentenceReach:
		return g.moving >= movingOverNotes
	case g.sinceVoice < sentenceReach:
		return g.voiced >= voicedToResume
	default:
		return g.voiced >= voicedToBegin && g.moving >= movingToBegin && g.energies[0] >= dyingLevel*slices.Max(g.energies[:])
	}
}

func (g *Gate) followNotes(f features, audible bool) {
	if g.still++; !audible || f.periodicity < minPeriodicity || f.movement >= noteMovement {
		g.still = 0
	}
	if g.sinceNote++; g.still >= noteFrames {
		g.sinceNote = 0
	}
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
	case f.movement < minMovement || f.movement > maxMovement:
		g.voiced, g.moving = g.voiced+weight, 0
	default:
		g.voiced, g.moving = g.voiced+weight, g.moving+weight
	}
}
