package vad

import "slices"

const (
	// Closed lips let little but the nose's murmur out, and every vowel has more above it than this: -7 dB.
	maxOpenness = 0.2
	// Frames 15 dB below the loudest say more of the room than of the mouth.
	faintVoice = 0.03
)

// Hummed reports whether the voiced part of a short clip was said with closed lips, as "mm-hm"
// is and "stop" is not. A close vowel in a high voice ("you", "key") can pass for a hum.
func Hummed(pcm []int16) bool {
	var voiced []features
	var loudest float64
	analyzer := newAnalyzer()
	for ; len(pcm) >= FrameSize; pcm = pcm[FrameSize:] {
		if f := analyzer.next(pcm[:FrameSize]); f.periodicity >= minPeriodicity {
			voiced, loudest = append(voiced, f), max(loudest, f.energy)
		}
	}
	voiced = slices.DeleteFunc(voiced, func(f features) bool { return f.energy < faintVoice*loudest })
	open := 0
	for _, f := range voiced {
		if f.openness > maxOpenness {
			open++
		}
	}
	return 4*open < len(voiced)
}
