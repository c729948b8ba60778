package vad_test

import (
	"bytes"
	"context"
	"os/exec"
	"slices"
	"testing"
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/speech/vad"
	"qwenaudio/internal/testkit/room"
)

const second = 16000

func espeak(t *testing.T, voice, text string) []int16 {
	t.Helper()
	wav, err := exec.Command("espeak-ng", "-v", voice, "-s", "150", "--stdout", text).Output()
	if err != nil {
		t.Fatal(err)
	}
	pcm, err := audio.ReadWAV(bytes.NewReader(wav), second, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	return slices.Concat(make([]int16, second/2), pcm)
}

func TestAHumIsToldFromAWord(t *testing.T) {
	for _, voice := range []string{"en-us", "en-us+f3"} {
		for text, want := range map[string]bool{
			"[[m:m:h'm:m:]]": true, "[[hm:m:m:]]": true,
			"stop": false, "no": false, "wait": false, "please": false, "[[m:m:]], no": false,
		} {
			if got := vad.Hummed(espeak(t, voice, text)); got != want {
				t.Errorf("%s in %s: hummed = %v", text, voice, got)
			}
		}
	}
	if vad.Hummed(nil) || vad.Hummed(make([]int16, second)) {
		t.Error("silence was hummed")
	}
}

func TestSileroIsNotAskedAboutAQuietRoom(t *testing.T) {
	word := espeak(t, "en-us", "stop")
	pcm := room.Mix(room.Noise(1, 22*time.Second, -50), word, 20*time.Second)
	var verdicts [][]bool
	for _, size := range []int{320, len(pcm)} {
		asked := 0
		stream := vad.NewSileroStream(func(_ context.Context, pcm []int16, state vad.SileroState) (chances []float32, _ vad.SileroState, _ error) {
			asked += len(pcm)
			for frame := range slices.Chunk(pcm, 2*vad.FrameSize) {
				chances = append(chances, float32(slices.Max(frame))/2000)
			}
			return chances, state, nil
		})
		var speech []bool
		for chunk := range slices.Chunk(pcm, size) {
			more, _ := stream.Detect(t.Context(), chunk)
			speech = append(speech, more...)
		}
		if onset := slices.Index(speech, true) * vad.FrameSize; asked > 6*second || onset < 20*second || onset > 21*second {
			t.Errorf("it was asked about %d samples, and found speech at %d", asked, onset)
		}
		verdicts = append(verdicts, speech)
	}
	if !slices.Equal(verdicts[0], verdicts[1]) {
		t.Error("the verdicts depend on how the stream is cut")
	}
}

func TestTheGateHearsAWordButNoHouseholdNoise(t *testing.T) {
	word := room.AtLevel(espeak(t, "en-us", "no, wait"), -20)
	for name, noise := range room.Household(1, 12*time.Second) {
		speech, _ := vad.NewGate().Detect(t.Context(), room.Mix(noise, word, 10*time.Second))
		if onset := slices.Index(speech, true) * vad.FrameSize; onset < 10*second {
			t.Errorf("in %s, speech begins at sample %d", name, onset)
		}
	}
}
