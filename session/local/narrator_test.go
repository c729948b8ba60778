package local

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/internal/queue"
	"qwenaudio/session/spoken"
)

const story = "The capital of France is Paris which lies on the river Seine in the north of the country. " +
	"It has been the seat of government for centuries, and today about two million people live there. Enjoy!"

// narrate reads the story as it is written at wordTime a word, by a voice that takes cost a letter.
func narrate(t *testing.T, wordTime, cost time.Duration) (phrases []string, first, longestGap time.Duration) {
	began := time.Now()
	var playedUntil time.Time
	var known atomic.Int64
	known.Store(int64(cost))
	delivered := make(chan struct{})
	close(delivered)
	reader := narrator{
		letterCost: &known, delivered: delivered,
		say: func(_ context.Context, text string) ([]int16, int, error) {
			phrases = append(phrases, text)
			length := time.Duration(spoken.Length(text))
			time.Sleep(length * cost)
			return make([]int16, audio.Count(length*letterTime, api.OutputRate)), api.OutputRate, nil
		},
		play: func(pcm []int16) {
			if playedUntil.IsZero() {
				first, playedUntil = time.Since(began), time.Now()
			}
			gap := max(time.Since(playedUntil), 0)
			longestGap = max(longestGap, gap)
			playedUntil = playedUntil.Add(gap + audio.Duration(len(pcm), api.OutputRate))
		},
	}
	written := queue.New[token]()
	go func() {
		defer written.Close()
		for word := range strings.FieldsSeq(story) {
			time.Sleep(wordTime)
			written.Push(token{" " + word, time.Now()})
		}
	}()
	if err := reader.read(t.Context(), written); err != nil {
		t.Fatal(err)
	}
	if said := strings.Join(phrases, " "); said != story {
		t.Errorf("said %q", said)
	}
	return phrases, first, longestGap
}

func TestSpeechStartsEarlyAndLeavesNoGap(t *testing.T) {
	for _, wordTime := range []time.Duration{10, 50, 150, 200} {
		for _, cost := range []time.Duration{3, 10, 20} {
			synctest.Test(t, func(t *testing.T) {
				wordTime, cost := wordTime*time.Millisecond, cost*time.Millisecond
				phrases, first, gap := narrate(t, wordTime, cost)
				if limit := 5*wordTime + 18*cost; first > limit || gap > 0 {
					t.Errorf("%v a word, %v a letter: first sound at %v (limit %v), gap %v in %q", wordTime, cost, first, limit, gap, phrases)
				}
			})
		}
	}
}

func TestOnlyAQuickMachineOpensWithTwoWords(t *testing.T) {
	for wordTime, want := range map[time.Duration]string{10 * time.Millisecond: "The capital", 150 * time.Millisecond: "The capital of France"} {
		synctest.Test(t, func(t *testing.T) {
			if phrases, _, _ := narrate(t, wordTime, 5*time.Millisecond); phrases[0] != want {
				t.Errorf("at %v a word: %q", wordTime, phrases)
			}
		})
	}
}

func TestASlowMachinePausesOnlyBetweenSentences(t *testing.T) {
	for _, pace := range [][2]time.Duration{{10 * time.Millisecond, 90 * time.Millisecond}, {700 * time.Millisecond, 5 * time.Millisecond}} {
		synctest.Test(t, func(t *testing.T) {
			if phrases, _, _ := narrate(t, pace[0], pace[1]); len(phrases) != 3 {
				t.Errorf("at %v: %q", pace, phrases)
			}
		})
	}
}
