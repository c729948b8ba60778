package speech

import (
	"runtime"
	"slices"
	"testing"
	"time"

	"qwenaudio/internal/speech/turnend"
	"qwenaudio/internal/speech/vad"
)

const longestPause = 2300 * time.Millisecond

// trailingOff is a word, 800 ms long, whose last syllable is 8 dB down.
func trailingOff() []int16 { return slices.Concat(word(1000, 608), word(400, 192)) }

func TestATurnEndsWhenTheThoughtDoes(t *testing.T) {
	for name, c := range map[string]struct {
		text   string
		chance float32
		pause  time.Duration
		asked  int
	}{
		"complete":                   {"What is the capital of France?", 0, turnend.Soonest, 0},
		"complete, says the model":   {"What is the capital of France?", 0.98, turnend.Soonest, 1},
		"unfinished":                 {"What is the capital of the", 0, longestPause, 0},
		"unfinished, with no asking": {"Remind me to, um.", 0.98, longestPause, 0},
		"unfinished, says the model": {"Turn it off.", 0.02, longestPause, 1},
	} {
		// The cut is the same live, from a file, and on a machine too slow to decide in time.
		for _, s := range []scene{{live: true, cost: 100 * time.Millisecond}, {cost: 100 * time.Millisecond}, {live: true, cost: 3 * time.Second}} {
			s.endAfter, s.chance, s.texts = longestPause, c.chance, map[string]string{"1000 400": c.text}
			text := s.play(t, trailingOff(), pause(2400), word(3, 300))
			late := s.endedAfter - 800*time.Millisecond - c.pause
			if text != c.text || late < 0 || late >= duration(vad.FrameSize) || s.asked != c.asked {
				t.Errorf("%s: got %q in %+v", name, text, s)
			}
			if s.live && s.cost < time.Second && s.took-s.endedAfter > 10*time.Millisecond {
				t.Errorf("%s: a turn of %v took %v", name, s.endedAfter, s.took)
			}
		}
	}
}

func TestEachPauseIsWeighedAnew(t *testing.T) {
	s := scene{live: true, cost: 100 * time.Millisecond, endAfter: longestPause, chance: 0.98, texts: map[string]string{
		"1000 400": "Set a timer.", "1000 400 900": "Set a timer for the", "1000 400 900 1000 400": "Set a timer for the eggs.",
	}}
	text := s.play(t, trailingOff(), pause(496), word(900, 304), pause(2000), trailingOff(), pause(3000))
	if text != "Set a timer for the eggs." || s.endedAfter.Round(100*time.Millisecond) != 5*time.Second {
		t.Errorf("got %q in %+v", text, s)
	}
}

func TestAClosedMicrophoneIsNoEndBySilence(t *testing.T) {
	s := scene{endAfter: longestPause}
	if text := s.play(t, word(1, 300), pause(1000)); text != "1" || s.endedAfter != 0 {
		t.Errorf("got %q in %+v", text, s)
	}
}

func TestWaitingForSpeechKeepsNoAudio(t *testing.T) {
	audio, heaps := make(chan []int16), make(chan uint64, 2)
	go func() {
		defer close(audio)
		for range 2 {
			for range 30 * 60 {
				audio <- pause(1000)
			}
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			heaps <- memory.HeapAlloc
		}
	}()
	text, err := newTurn(HearOptions{EndAfter: longestPause}, &anySound{}, nil).run(t.Context(), audio)
	if before, after := <-heaps, <-heaps; text != "" || err != nil || after > before+1<<20 {
		t.Errorf("got %q, %v; in half an hour the heap went from %d to %d", text, err, before, after)
	}
}
