package speech

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"qwenaudio/internal/speech/vad"
)

// In these tests a word is a run of equal samples, its value is its name, and zero is silence.

func word(name int16, milliseconds int) []int16 {
	return slices.Repeat([]int16{name}, milliseconds*millisecond)
}

func pause(milliseconds int) []int16 { return word(0, milliseconds) }

type anySound struct{ waiting []int16 }

func (d *anySound) Detect(_ context.Context, pcm []int16) (speech []bool, _ error) {
	for d.waiting = append(d.waiting, pcm...); len(d.waiting) >= vad.FrameSize; d.waiting = d.waiting[vad.FrameSize:] {
		speech = append(speech, slices.Max(d.waiting[:vad.FrameSize]) > 0)
	}
	return speech, nil
}

func spell(pcm []int16) string {
	names := slices.DeleteFunc(slices.Compact(slices.Clone(pcm)), func(name int16) bool { return name == 0 })
	return strings.Trim(fmt.Sprint(names), "[]")
}

// A scene plays audio to a turn whose recogniser takes a fixed time.
type scene struct {
	live     bool
	cost     time.Duration
	endAfter time.Duration
	texts    map[string]string // what is recognised in place of these words
	chance   float32           // of the end-of-turn model, if there is one

	events     []string
	recognised int // samples
	took       time.Duration
	endedAfter time.Duration
	asked      int // times that the model was
}

func (s *scene) play(t *testing.T, parts ...[]int16) (text string) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		audio, began := make(chan []int16), time.Now()
		go s.feed(ctx, audio, slices.Concat(parts...))
		turn := newTurn(HearOptions{
			Ended:    func(after time.Duration) { s.endedAfter = after },
			EndAfter: s.endAfter,
			Speech:   func() { s.events = append(s.events, "speech") },
			Draft: func(text string, settled bool) {
				s.events = append(s.events, map[bool]string{false: "draft ", true: "settled "}[settled]+text)
			},
		}, &anySound{}, s.transcribe)
		if s.chance > 0 {
			turn.ending.model = s.model
		}
		var err error
		if text, err = turn.run(ctx, audio); err != nil {
			t.Error(err)
		}
		s.took = time.Since(began)
	})
	return text
}

func (s *scene) feed(ctx context.Context, audio chan<- []int16, pcm []int16) {
	defer close(audio)
	for chunk := range slices.Chunk(pcm, 10*millisecond) {
		var wait time.Duration
		if s.live {
			wait = duration(len(chunk))
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return
		}
		select {
		case audio <- chunk:
		case <-ctx.Done():
			return
		}
	}
}

func (s *scene) transcribe(ctx context.Context, pcm []int16, _ bool) (reply, error) {
	select {
	case <-time.After(s.cost):
		s.recognised += len(pcm)
		return reply{Text: cmp.Or(s.texts[spell(pcm)], spell(pcm))}, nil
	case <-ctx.Done():
		return reply{}, ctx.Err()
	}
}

func (s *scene) model(context.Context, []int16) (float32, error) {
	s.asked++
	time.Sleep(s.cost)
	return s.chance, nil
}

func TestNothingIsLeftAtRelease(t *testing.T) {
	s := scene{live: true, cost: 100 * time.Millisecond}
	text := s.play(t, word(1, 800), word(2, 200), pause(500), word(3, 300), pause(200))
	want := []string{"speech", "draft 1", "settled 1 2", "speech", "settled 1 2 3"}
	if text != "1 2 3" || !slices.Equal(s.events, want) || s.took != 2*time.Second {
		t.Errorf("got %q after %v, by way of %q", text, s.took, s.events)
	}
}

func TestADraftNeverDelaysTheResult(t *testing.T) {
	s := scene{live: true, cost: time.Second}
	if text := s.play(t, word(1, 700), word(2, 100)); text != "1 2" || s.took != 1800*time.Millisecond {
		t.Errorf("got %q after %v", text, s.took)
	}
}

func TestTextDoesNotSettleOnceSpeechResumes(t *testing.T) {
	s := scene{live: true, cost: 100 * time.Millisecond}
	s.play(t, word(1, 300), pause(100), word(2, 300), pause(300))
	if slices.Contains(s.events, "settled 1") || s.events[len(s.events)-1] != "settled 1 2" {
		t.Errorf("got %q", s.events)
	}
}

func TestContinuousAudioEndsAfterSilence(t *testing.T) {
	s := scene{live: true, cost: 100 * time.Millisecond, endAfter: 800 * time.Millisecond}
	text := s.play(t, pause(3000), word(1, 300), pause(600), word(2, 300), pause(5000), word(3, 300))
	if text != "1 2" || s.took.Round(100*time.Millisecond) != 5*time.Second {
		t.Errorf("got %q after %v", text, s.took)
	}
}

func TestTenMinutesAreRecognisedOnceAndWhole(t *testing.T) {
	var pcm []int16
	for name := int16(1); len(pcm) < 600*second; name++ {
		gap := 130 // too short to end a segment
		if len(pcm) > 300*second {
			gap = int(name) % 7 * int(name) % 5 * 450
		}
		pcm = append(append(pcm, word(name, 400)...), pause(gap)...)
	}
	s := scene{cost: time.Second}
	if text := s.play(t, pcm); text != spell(pcm) {
		t.Errorf("got %s", text)
	}
	if s.recognised > len(pcm) || slices.ContainsFunc(s.events, func(event string) bool { return event != "speech" }) {
		t.Errorf("recognised %d of %d samples, or made drafts of a file", s.recognised, len(pcm))
	}
}

func TestJoinSpacesOnlyScriptsThatDo(t *testing.T) {
	for _, c := range [][3]string{{"One.", "Two", "One. Two"}, {"你好。", "再见", "你好。再见"}, {"", "a", "a"}, {"a", "", "a"}} {
		if got := join(c[0], c[1]); got != c[2] {
			t.Errorf("join(%q, %q) = %q", c[0], c[1], got)
		}
	}
}

func TestAPhraseEndsWithThePauseOfItsPunctuation(t *testing.T) {
	voiced := slices.Concat(pause(200), word(9000, 500), pause(100))
	for text, want := range map[string]int{"It is": wordPause, "Well,": clausePause, `"Yes."`: sentencePause, "好。": sentencePause} {
		got := withPause(voiced, SampleRate, pauseAfter(text))
		if !slices.Equal(got, slices.Concat(pause(leadMargin), word(9000, 500), pause(want))) {
			t.Errorf("%q lasts %v", text, duration(len(got)))
		}
	}
}
