package echo_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"qwenaudio/audio"
	"qwenaudio/audio/echo"
	"qwenaudio/internal/speech/vad"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/room"
)

const (
	rate   = testkit.SpeechRate
	period = rate / 100
	second = time.Second
)

// answer is what the assistant says.
func answer(t *testing.T, length time.Duration) (pcm []int16) {
	for _, name := range []string{"story", "bees", "planet", "china", "egypt", "england", "germany", "italy", "japan", "russia", "spain"} {
		pcm = slices.Concat(pcm, testkit.Speech(t, "questions/"+name+".wav"), room.Silence(second/10))
	}
	return room.AtLevel(pcm[:audio.Count(length, rate)], -22)
}

// interruption is what the user says.
func interruption(t *testing.T) []int16 {
	return room.AtLevel(testkit.Speech(t, "stops-early.wav"), -26)
}

func clean(c *echo.Canceller, played, heard []int16) (pcm []int16) {
	for at := 0; at+period <= min(len(played), len(heard)); at += period {
		c.Played(played[at : at+period])
		pcm = append(pcm, c.Clean(heard[at:at+period])...)
	}
	return pcm
}

// firstVoice is when the voice detector first fires, or -1.
func firstVoice(t *testing.T, pcm []int16) time.Duration {
	verdicts, err := vad.NewGate().Detect(t.Context(), pcm)
	if err != nil {
		t.Fatal(err)
	}
	if frame := slices.Index(verdicts, true); frame >= 0 {
		return audio.Duration((frame+1)*vad.FrameSize, rate)
	}
	return -1
}

func part(pcm []int16, from, to time.Duration) []int16 {
	return pcm[audio.Count(from, rate):min(len(pcm), audio.Count(to, rate))]
}

// wantOnlyTheUser checks that the first voice in pcm is the interruption, and that little of it is lost.
func wantOnlyTheUser(t *testing.T, pcm []int16, at time.Duration) {
	t.Helper()
	words := interruption(t)
	alone := firstVoice(t, room.Mix(room.Noise(1, at+second, -66), words, at))
	if got := firstVoice(t, pcm); got < at || got > alone+100*time.Millisecond {
		t.Errorf("a voice is first heard at %v; the user's alone is at %v", got, alone)
	}
	if loss := room.Level(part(words, 0, second)) - room.Level(part(pcm, at, at+second)); loss > 3 {
		t.Errorf("the user is %.1f dB quieter", loss)
	}
}

func TestTheUserIsHeardAndTheEchoIsNot(t *testing.T) {
	for name, change := range map[string]func(*room.Room){
		"plain":          func(*room.Room) {},
		"distortion":     func(r *room.Room) { r.Distortion = 3 },
		"drift":          func(r *room.Room) { r.Drift = 100 },
		"a jump":         func(r *room.Room) { r.Jump, r.JumpAt = 10*time.Millisecond, 4*second },
		"a jump back":    func(r *room.Room) { r.Jump, r.JumpAt = -10*time.Millisecond, 4*second },
		"a long delay":   func(r *room.Room) { r.Delay = 300 * time.Millisecond },
		"a moved laptop": func(r *room.Room) { r.MoveAt = 3 * second },
	} {
		t.Run(name, func(t *testing.T) {
			r := room.Typical(50)
			change(&r)
			played, c := answer(t, 8*second), echo.New()
			heard := r.Record(played)
			pcm := clean(c, played, room.Mix(heard, interruption(t), 6*second))
			wantOnlyTheUser(t, pcm, 6*second)
			if removed := room.Level(part(heard, 0, 6*second)) - room.Level(part(pcm, 4*second, 6*second)); removed < 30 {
				t.Errorf("%.1f dB of echo is removed", removed)
			}
			if c.Uncontrolled() {
				t.Error("the echo is said to be out of control")
			}
		})
	}
}

func TestWithHeadphonesTheUserIsHeardAfterASecond(t *testing.T) {
	played := answer(t, 3*second)
	heard := room.Room{Headphones: true, Noise: -60}.Record(played)
	wantOnlyTheUser(t, clean(echo.New(), played, room.Mix(heard, interruption(t), second)), second)
}

func TestWithNothingPlayedTheSoundIsUntouched(t *testing.T) {
	const late = 128
	words := interruption(t)
	pcm := clean(echo.New(), make([]int16, len(words)), words)
	if !slices.Equal(pcm[late:], words[:len(pcm)-late]) {
		t.Error("the words were changed")
	}
}

func TestTheRoomIsRememberedForTheNextAnswer(t *testing.T) {
	r := room.Typical(51)
	r.Drift = -60
	played := slices.Concat(answer(t, 6*second), room.Silence(10*second), answer(t, 2*second))
	const at = 16*second + second/4
	wantOnlyTheUser(t, clean(echo.New(), played, room.Mix(r.Record(played), interruption(t), at)), at)
}

func TestLostSamplesAreNotTakenForAVoice(t *testing.T) {
	from, to := audio.Count(3*second, rate), audio.Count(3*second+second/5, rate)
	played := answer(t, 8*second)
	t.Run("of the speaker's", func(t *testing.T) {
		heard := room.Typical(52).Record(slices.Concat(played[:from], make([]int16, to-from), played[from:]))
		heard = room.Mix(heard, interruption(t), 6*second)
		c := echo.New()
		pcm := slices.Concat(clean(c, played, heard[:from]), c.Clean(heard[from:to]), clean(c, played[from:], heard[to:]))
		wantOnlyTheUser(t, pcm, 6*second)
	})
	t.Run("of the microphone's", func(t *testing.T) {
		heard := room.Mix(room.Typical(52).Record(played), interruption(t), 6*second+second/5)
		c := echo.New()
		pcm := clean(c, played, heard[:from])
		c.Played(played[from:to])
		wantOnlyTheUser(t, append(pcm, clean(c, played[to:], heard[to:])...), 6*second)
	})
}

func TestAChangeOfVolumeIsNotTakenForAVoice(t *testing.T) {
	for name, decibels := range map[string]float64{"up": 9, "down": -12, "off": -100} {
		t.Run(name, func(t *testing.T) {
			r, played, at := room.Typical(53), answer(t, 8*second), audio.Count(3*second, rate)
			r.Gain = -8
			heard := r.Record(played)
			r.Gain += decibels
			copy(heard[at:], r.Record(played)[at:])
			wantOnlyTheUser(t, clean(echo.New(), played, room.Mix(heard, interruption(t), 6*second)), 6*second)
		})
	}
}

// An echo that is not of what we played cannot be cancelled: the system's effects might do that to it.
func TestEchoOutOfControlMeansHalfDuplexUntilItIsControlled(t *testing.T) {
	played, r := answer(t, 9*second), room.Typical(54)
	garbled := slices.Clone(played)
	for piece := range slices.Chunk(garbled, rate/8) {
		slices.Reverse(piece)
	}
	c := echo.New()
	pcm := clean(c, played, r.Record(garbled))
	if at := firstVoice(t, pcm); at >= 0 || !c.Uncontrolled() || slices.Max(part(pcm, 8*second, 9*second)) != 0 {
		t.Errorf("a voice at %v, out of control %v; want none, true and zeros", at, c.Uncontrolled())
	}

	c.Duplex = echo.Full
	if slices.Max(clean(c, played[:rate], r.Record(garbled))) < 1000 {
		t.Error("full duplex is deaf")
	}

	c.Duplex = echo.Auto
	played = answer(t, 14*second)
	wantOnlyTheUser(t, clean(c, played, room.Mix(r.Record(played), interruption(t), 12*second)), 12*second)
	if c.Uncontrolled() {
		t.Error("a plain echo is still out of control")
	}
}

func TestHalfDuplexOutlastsALateEcho(t *testing.T) {
	r := room.Typical(55)
	r.Delay = 400 * time.Millisecond
	played, c := append(answer(t, 2*second), room.Silence(3*second)...), echo.New()
	c.Duplex = echo.Half
	heard := room.Mix(room.Mix(r.Record(played), interruption(t)[:rate], second), interruption(t), 3*second)
	wantOnlyTheUser(t, clean(c, played, heard), 3*second)
}

// A starved machine hands the microphone's sound over late, and all at once.
func TestABacklogIsNotTakenForAVoice(t *testing.T) {
	played := append(answer(t, 4*second), room.Silence(7*second)...)
	heard := room.Mix(room.Typical(56).Record(played), interruption(t), 8*second)
	for name, duplex := range map[string]echo.Duplex{"auto": echo.Auto, "half": echo.Half} {
		for _, stall := range []time.Duration{second / 2, 2 * second} {
			for _, at := range []time.Duration{second / 2, 3*second + second/2} {
				t.Run(fmt.Sprint(name, " for ", stall, " at ", at), func(t *testing.T) {
					c, from, to := echo.New(), audio.Count(at, rate), audio.Count(at+stall, rate)
					c.Duplex = duplex
					pcm := clean(c, played, heard[:from])
					c.Played(played[from:to])
					for piece := range slices.Chunk(heard[from:to], period) {
						pcm = append(pcm, c.Clean(piece)...)
					}
					wantOnlyTheUser(t, append(pcm, clean(c, played[to:], heard[to:])...), 8*second)
				})
			}
		}
	}
}

func TestAnEchoTooLateToFindDoesNotOutlastHalfDuplex(t *testing.T) {
	for _, delay := range []time.Duration{1200 * time.Millisecond, 2 * second} {
		r, c := room.Typical(57), echo.New()
		r.Delay = delay
		played := append(answer(t, 14*second), room.Silence(6*second)...)
		pcm := clean(c, played, room.Mix(r.Record(played), interruption(t), 15*second+delay))
		clear(part(pcm, 0, 12*second)) // until it has dropped to half duplex, only the words tell echo from the user
		wantOnlyTheUser(t, pcm, 15*second+delay)
	}
}
