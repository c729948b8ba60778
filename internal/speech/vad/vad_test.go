package vad_test

import (
	"bytes"
	"os/exec"
	"slices"
	"testing"
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/speech/vad"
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
