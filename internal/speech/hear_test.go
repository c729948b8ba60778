package speech_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/speech"
	"qwenaudio/internal/testkit"
	"qwenaudio/session/ear"
)

const question = "What is the capital of France?"

func TestHearsWholeQuestions(t *testing.T) {
	worker, asked := tinyWorker(t), testkit.Speech(t, "question.wav")
	padded := slices.Concat(silence(2), asked, silence(1))
	for name, pcm := range map[string][]int16{
		"from the first sample to the last": asked,
		"between silences":                  padded,
		"very quietly":                      mix(padded, synth(t, "5 whitenoise vol 0.0001"), 0.01),
		"over a fan":                        mix(padded, synth(t, "5 pinknoise vol 0.03"), 0.5),
		"over hum":                          mix(padded, synth(t, "5 sawtooth 120 vol 0.02"), 0.5),
	} {
		t.Run(name, func(t *testing.T) { wantWords(t, hear(t, worker, pcm), question) })
	}
}

func TestHearsALoneWord(t *testing.T) {
	for _, word := range []string{"yes", "no", "stop"} {
		wantWords(t, hear(t, tinyWorker(t), espeak(t, "en-us", word)), word)
	}
}

func espeak(t *testing.T, voice, text string) []int16 {
	t.Helper()
	path := filepath.Join(t.TempDir(), "said.wav")
	must(t, exec.Command("espeak-ng", "-v", voice, "-s", "150", "-w", path, text).Run())
	return record(t, "sox", "-R", path, "-r", "16000", "-t", "raw", "-")
}

func noises(t *testing.T) map[string][]int16 {
	t.Helper()
	click := slices.Concat(synth(t, "0.03 whitenoise bandpass 2500 900 fade l 0.001 0.03 0.028"), silence(0.11))
	return map[string][]int16{
		"nothing":    nil,
		"silence":    silence(2),
		"hiss":       synth(t, "2 whitenoise vol 0.1"),
		"pink noise": synth(t, "2 pinknoise vol 0.5"),
		"rumble":     synth(t, "2 brownnoise vol 0.5"),
		"hum":        synth(t, "2 sawtooth 50 lowpass 800 vol 0.2"),
		"buzz":       synth(t, "2 square 120 vol 0.2"),
		"tone":       synth(t, "2 sine 440 vol 0.5"),
		"beeps":      synth(t, "0.15 square 330 vol 0.3 pad 0 0.2 repeat 4"),
		"key clicks": slices.Repeat(click, 12),
	}
}

func wantDeafToNoise(t *testing.T, worker *speech.Worker) {
	t.Helper()
	for name, noise := range noises(t) {
		// The second time it starts out of silence, as when a microphone wakes.
		for _, before := range [][]int16{nil, silence(0.5)} {
			text, err := worker.Hear(t.Context(), file(before, noise), speech.HearOptions{
				Speech: func() { t.Errorf("%s after %d samples was taken for speech", name, len(before)) },
			})
			if text != "" || err != nil {
				t.Errorf("%s became %q, %v", name, text, err)
			}
		}
	}
}

func TestNoiseNeverBecomesText(t *testing.T) { wantDeafToNoise(t, tinyWorker(t)) }

func silero(t *testing.T) string {
	return filepath.Join(testkit.Wheel(t, "silero-vad==6.3"), "silero_vad", "data", "silero_vad.onnx")
}

func TestSileroFromItsMakers(t *testing.T) {
	spec := tinySpec(t)
	spec.VAD = silero(t)
	worker, asked := start(t, spec), testkit.Speech(t, "question.wav")
	wantWords(t, hear(t, worker, asked), question)
	wantWords(t, hear(t, worker, silence(1), espeak(t, "en-us", "yes"), silence(1)), "yes")
	wantDeafToNoise(t, worker)
	wantSettledBeforeRelease(t, worker, asked)
}

func TestLiveSpeechSettlesBeforeRelease(t *testing.T) {
	wantSettledBeforeRelease(t, tinyWorker(t), testkit.Speech(t, "question.wav"))
}

// wantSettledBeforeRelease speaks in real time, and holds the key until the text has settled.
func wantSettledBeforeRelease(t *testing.T, worker *speech.Worker, asked []int16) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), testkit.Patience)
	defer cancel()
	holding, release := context.WithCancel(ctx)
	defer release()
	microphone, spoken := make(chan []int16), make(chan struct{})
	go func() {
		defer close(microphone)
		for chunk := range slices.Chunk(slices.Concat(asked, silence(0.4)), second/50) {
			time.Sleep(20 * time.Millisecond)
			microphone <- chunk
		}
		close(spoken)
		<-holding.Done()
	}()
	var settledText string
	text, err := worker.Hear(ctx, microphone, speech.HearOptions{
		Speech: func() { settledText = "" },
		Draft: func(text string, settled bool) {
			if settled {
				settledText = text
			}
			if settled && strings.Contains(text, "France") {
				release()
			}
		},
	})
	must(t, err)
	<-spoken
	if fromFile := hear(t, worker, asked, silence(0.4)); text != settledText || text != fromFile {
		t.Errorf("settled on %q and returned %q; from a file it is %q", settledText, text, fromFile)
	}
}

func TestTwoMinutesLoseNoWord(t *testing.T) {
	countries := []string{"china", "egypt", "england", "germany", "italy", "japan", "russia", "spain"}
	var pcm []int16
	var want []string
	for i := 0; len(pcm) < 120*second; i++ {
		country := countries[i%len(countries)]
		pcm, want = append(pcm, testkit.Speech(t, "questions/"+country+".wav")...), append(want, country)
		if len(pcm) > 60*second { // the first minute has no pause at all
			pcm = append(pcm, silence(0.1*float64(i%9))...)
		}
	}
	text := hear(t, tinyWorker(t), pcm)
	got := slices.DeleteFunc(words(text), func(word string) bool { return !slices.Contains(countries, word) })
	if !slices.Equal(got, want) || strings.Count(text, "capital") != len(want) {
		t.Errorf("heard %d of %d questions:\n%s", len(got), len(want), text)
	}
}

func TestTwoMinutesOfARealReaderLoseNoSoftOpening(t *testing.T) {
	paths, _ := filepath.Glob("/usr/share/pocketsphinx/test/data/librivox/*.wav")
	if len(paths) == 0 {
		t.Fatal("install Debian's pocketsphinx-testdata")
	}
	var reading []int16
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		pcm, err := audio.ReadWAV(bytes.NewReader(content), speech.SampleRate, time.Minute)
		if err != nil {
			t.Fatal(err)
		}
		reading = append(reading, pcm...)
	}
	text := strings.Join(words(hear(t, tinyWorker(t), slices.Repeat(reading, 5))), " ")
	for _, phrase := range []string{"he was not", "rather selfish", "more respectable", "himself"} {
		if n := strings.Count(text, phrase); n != 5 {
			t.Errorf("heard %q %d times of 5 in:\n%s", phrase, n, text)
		}
	}
}

func TestAResultTooShortForItsSoundIsHeardAgain(t *testing.T) {
	wantWords(t, hear(t, tinyWorker(t), testkit.Speech(t, "stops-early.wav")), "The capital of France is Paris.")
}

func TestASecondSentenceIsNotDropped(t *testing.T) {
	var reopened ear.Tape
	reopened.Add(slices.Concat(testkit.Speech(t, "question.wav"), silence(1.8), testkit.Speech(t, "questions/bees.wav"), silence(1)))
	reopened.ShortenPauses(0, 2*second)
	text, err := tinyWorker(t).Hear(t.Context(), file(reopened.Audio(0, reopened.End())), speech.HearOptions{Names: []string{"acp"}})
	must(t, err)
	wantWords(t, text, question+" How do bees make honey?")
}

func TestDetectsTheLanguage(t *testing.T) {
	spec := tinySpec(t)
	spec.Language = ""
	worker := start(t, spec.RecognizerOnly())
	must(t, worker.Ready(t.Context()))
	wantWords(t, hear(t, worker, testkit.Speech(t, "question.wav")), question)
	if got := hear(t, worker, espeak(t, "de", "Guten Morgen, ich möchte heute mit dem Zug nach Berlin fahren.")); !strings.Contains(got, "möchte") {
		t.Errorf("heard %q, want German", got)
	}
}

func TestCallersShareAWorker(t *testing.T) {
	worker := tinyWorker(t)
	var callers sync.WaitGroup
	for _, country := range []string{"japan", "spain", "italy"} {
		asked := testkit.Speech(t, "questions/"+country+".wav")
		callers.Go(func() {
			stale, cancel := context.WithCancel(t.Context())
			_, err := worker.Hear(stale, file(asked), speech.HearOptions{Speech: cancel})
			if !errors.Is(err, context.Canceled) {
				t.Errorf("a cancelled turn gave %v", err)
			}
			text, err := worker.Hear(t.Context(), file(asked), speech.HearOptions{})
			if err != nil {
				t.Error(err)
			}
			wantWords(t, text, "What is the capital of "+country)
		})
		callers.Go(func() {
			if pcm, _, err := worker.Say(t.Context(), country); len(pcm) == 0 || err != nil {
				t.Errorf("said %d samples: %v", len(pcm), err)
			}
		})
	}
	callers.Wait()
}

func TestPhrasesJoinIntoASentence(t *testing.T) {
	worker := tinyWorker(t)
	var sentence []int16
	for _, phrase := range []string{"The weather today", "is warm and sunny."} {
		pcm, rate, err := worker.Say(t.Context(), phrase)
		must(t, err)
		sentence = append(sentence, audio.Resample(pcm, rate, second)...)
	}
	if got := hear(t, worker, sentence); !strings.Contains(got, "today") || !strings.Contains(got, "sunny") {
		t.Errorf("heard %q", got)
	}
}

func TestOddTextLeavesTheVoiceAlive(t *testing.T) {
	worker := tinyWorker(t)
	for _, text := range []string{"", " \n", "...", "?!", "🎉👍🏽", "\x00", "\xff\xfe"} {
		if pcm, rate, err := worker.Say(t.Context(), text); len(pcm) > 0 || rate <= 0 || err != nil {
			t.Errorf("%q gave %d samples at %d Hz: %v", text, len(pcm), rate, err)
		}
	}
	for _, text := range []string{"\x00Hi 🎉", "你好", "مرحبا", "ᚠ 𐌰 ꙮ", "[[h@l'oU", "<speak>½", "a\xffb", "ʻ", strings.Repeat("9", 40)} {
		if _, _, err := worker.Say(t.Context(), text); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
	if _, _, err := worker.Say(t.Context(), strings.Repeat("a", speech.MaxPhrase+1)); err == nil {
		t.Error("a phrase past the limit was accepted")
	}
	if pcm, _, err := worker.Say(t.Context(), "\x00Still here."); len(pcm) == 0 || err != nil {
		t.Errorf("said %d samples: %v", len(pcm), err)
	}
}

func smartTurn(t *testing.T) string {
	return filepath.Join(testkit.Wheel(t, "pipecat-ai==1.19.0"), "pipecat", "audio", "turn", "smart_turn", "data", "smart-turn-v3.2-cpu.onnx")
}

const longestPause = 2300 * time.Millisecond

func TestSmartTurnFromItsMakers(t *testing.T) {
	spec := tinySpec(t).RecognizerOnly()
	spec.TurnModel = smartTurn(t)
	worker, asked := start(t, spec), testkit.Speech(t, "questions/china.wav")
	waitAfter := func(recording []int16) (pause time.Duration) {
		_, err := worker.Hear(t.Context(), file(recording, silence(3)), speech.HearOptions{
			EndAfter: longestPause,
			Ended:    func(after time.Duration) { pause = after - audio.Duration(len(recording), second) },
		})
		if err != nil {
			t.Fatal(err)
		}
		return pause
	}
	if whole, half := waitAfter(asked), waitAfter(asked[:len(asked)/2]); whole <= 0 || whole > time.Second || half < 1500*time.Millisecond {
		t.Errorf("it waited %v after a question, and %v after half of it", whole, half)
	}
}

func TestOnlyHandsFreeLoadsTheTurnModel(t *testing.T) {
	spec := tinySpec(t).RecognizerOnly()
	spec.TurnModel = filepath.Join(t.TempDir(), "damaged.onnx")
	must(t, os.WriteFile(spec.TurnModel, []byte("not a model"), 0o600))
	worker := start(t, spec)
	wantWords(t, hear(t, worker, testkit.Speech(t, "question.wav")), question)
	_, err := worker.Hear(t.Context(), file(), speech.HearOptions{EndAfter: longestPause})
	if err == nil || !strings.Contains(err.Error(), "cannot use the end-of-turn model "+spec.TurnModel) {
		t.Errorf("got %v", err)
	}
}
