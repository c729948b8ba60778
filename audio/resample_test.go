package audio_test

import (
	"math"
	"slices"
	"testing"

	"qwenaudio/audio"
)

func sine(hertz float64, rate int) []int16 {
	pcm := make([]int16, rate/2)
	for i := range pcm {
		pcm[i] = int16(math.Round(20000 * math.Sin(2*math.Pi*hertz*float64(i)/float64(rate))))
	}
	return pcm
}

// worstError compares two signals away from their abrupt ends.
func worstError(got, want []int16) (worst float64) {
	for i := len(want) / 10; i < len(want)*9/10; i++ {
		worst = max(worst, math.Abs(float64(got[i])-float64(want[i])))
	}
	return worst
}

func TestResamplingKeepsATone(t *testing.T) {
	rates := []int{8000, 16000, 22050, 24000, 44100, 48000, 47998}
	for _, from := range rates {
		for _, to := range rates {
			got, expected := audio.Resample(sine(1000, from), from, to), sine(1000, to)
			if len(got) != len(expected) {
				t.Errorf("%d to %d Hz gave %d samples, want %d", from, to, len(got), len(expected))
			} else if worst := worstError(got, expected); worst > 20 {
				t.Errorf("%d to %d Hz is off by %v in 20000", from, to, worst)
			}
		}
	}
}

func TestResamplingDoesNotAlias(t *testing.T) {
	got := audio.Resample(sine(9000, 48000), 48000, 16000)
	if worst := worstError(got, make([]int16, len(got))); worst > 2 {
		t.Errorf("a 9 kHz tone left %v of 20000 at 16 kHz", worst)
	}
}

func TestResamplingInPiecesChangesNothing(t *testing.T) {
	pcm := sine(1000, 44100)
	resampler := audio.NewResampler(44100, 16000)
	for _, size := range []int{1, 7, 441} {
		var got []int16
		for piece := range slices.Chunk(pcm, size) {
			got = append(got, resampler.Process(piece)...)
		}
		if !slices.Equal(append(got, resampler.Flush()...), audio.Resample(pcm, 44100, 16000)) {
			t.Errorf("pieces of %d samples give another result", size)
		}
	}
}

func TestResamplingClipsRatherThanWraps(t *testing.T) {
	got := audio.Resample(slices.Repeat([]int16{math.MaxInt16}, 1000), 16000, 48000)
	if lowest := slices.Min(got); lowest < 0 {
		t.Errorf("a full-scale signal dips to %d", lowest)
	}
}
