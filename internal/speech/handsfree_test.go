//go:build bench

package speech_test

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/speech"
	"qwenaudio/internal/speech/vad"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/room"
)

// The weights were set on Piper's john and ljspeech with other sentences, and on the other half of the telephone prompts.
func speakers(t *testing.T) map[string][]clip {
	if testing.Short() {
		return map[string][]clip{"readers": readings(t)}
	}
	content, err := os.ReadFile(testkit.Path("internal", "speech", "testdata", "requests.txt"))
	must(t, err)
	requests := strings.Split(strings.TrimSpace(string(content)), "\n")
	return map[string][]clip{
		"Piper": slices.Concat(synthesized(t, "en_US-kristin-medium", requests[:len(requests)/2]), synthesized(t, "en_US-bryce-medium", requests[len(requests)/2:])),
		"telephone prompts": slices.DeleteFunc(telephonePrompts(t), func(c clip) bool {
			count := len(words(c.text))
			return count < 4 || count > 14 || c.text[0] > 'Z' || strings.Index(c.text, ".") != len(c.text)-1 // not one whole sentence
		}),
		"readers": readings(t),
	}
}

// TestHandsFreeTurnEnds puts pauses between the words of sentences, and also lets each sentence finish.
func TestHandsFreeTurnEnds(t *testing.T) {
	spec := tinySpec(t).RecognizerOnly()
	workers := map[string]*speech.Worker{"no model": start(t, spec)}
	spec.TurnModel = smartTurn(t)
	workers["Smart Turn"] = start(t, spec)
	totals := map[string]*endings{"no model": {}, "Smart Turn": {}}
	for speaker, clips := range speakers(t) {
		aligned := align(t, clips)
		for name, worker := range workers {
			var e endings
			random := rand.New(rand.NewPCG(1, 2))
			for _, c := range aligned {
				e.try(t, worker, c, random)
			}
			e.print(name + ", " + speaker)
			totals[name].pauses += e.pauses
			totals[name].cuts += e.cuts
			totals[name].waits = append(totals[name].waits, e.waits...)
		}
	}
	for name, total := range totals {
		total.print(name + ", all")
	}
}

type endings struct {
	pauses, cuts int
	waits        []time.Duration // from the last word of a whole sentence to the end of its turn
}

func (e *endings) try(t *testing.T, worker *speech.Worker, c alignedClip, random *rand.Rand) {
	const pausesEach, ramp, resumed = 3, second / 50, second / 2
	pcm, last := room.AtLevel(c.pcm, -26), len(c.ends)-1
	if after, _ := endOfTurn(t, worker, pcm, silence(3)); after > 0 {
		e.waits = append(e.waits, after-audio.Duration(c.ends[last], second))
	}
	for _, word := range random.Perm(last)[:min(last, pausesEach)] {
		before, rest := slices.Clone(pcm[:c.ends[word]+ramp/2]), pcm[c.ends[word]:]
		for i := range ramp {
			before[len(before)-1-i] = int16(int(before[len(before)-1-i]) * i / ramp)
		}
		pause := 0.3 + 1.7*random.Float64()
		e.pauses++
		if after, text := endOfTurn(t, worker, before, silence(pause), rest[:min(len(rest), resumed)]); after > 0 {
			e.cuts++
			t.Logf("cut at %q in a pause of %.1f s: %s", text, pause, c.text)
		}
	}
}

func (e *endings) print(name string) {
	slices.Sort(e.waits)
	quick, _ := slices.BinarySearch(e.waits, 750*time.Millisecond)
	fmt.Printf("%-30s pauses cut %4.1f%% (%d of %d)   wait: median %4d ms, under 750 ms %d of %d\n",
		name, 100*float64(e.cuts)/float64(e.pauses), e.cuts, e.pauses, e.waits[len(e.waits)/2].Milliseconds(), quick, len(e.waits))
}

// endOfTurn is how far into the sounds Hear ends the turn, or 0 if it is still listening after them.
func endOfTurn(t *testing.T, worker *speech.Worker, sounds ...[]int16) (after time.Duration, text string) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	pcm, microphone := inARoom(t, slices.Concat(sounds...)), make(chan []int16)
	go func() {
		defer cancel()
		for _, chunk := range [][]int16{pcm, nil} { // the second is taken once all of the first is heard
			select {
			case microphone <- chunk:
			case <-ctx.Done():
			}
		}
	}()
	text, err := worker.Hear(ctx, microphone, speech.HearOptions{EndAfter: longestPause, Ended: func(at time.Duration) { after = at - time.Second }})
	if ctx.Err() == nil {
		must(t, err)
	}
	return after, text
}

// inARoom adds reverberation and noise, and a second of that noise before.
func inARoom(t *testing.T, pcm []int16) []int16 {
	cmd := exec.Command("sox", strings.Fields("-R -r 16000 -c 1 -b 16 -e signed -t raw - -t raw - reverb 30 50 30")...)
	cmd.Stdin = bytes.NewReader(audio.Bytes(pcm))
	wet, err := cmd.Output()
	must(t, err)
	return room.Mix(room.Noise(1, time.Second+audio.Duration(len(pcm), second), -60), audio.Samples(wet), time.Second)
}

// TestHandsFreeNoise plays ten and a half minutes of noises to each detector.
func TestHandsFreeNoise(t *testing.T) {
	spec, noises := tinySpec(t).RecognizerOnly(), room.Household(7, 90*time.Second)
	for detector, model := range map[string]string{"gate": "", "Silero": silero(t)} {
		spec.VAD = model
		worker := start(t, spec)
		for _, name := range slices.Sorted(maps.Keys(noises)) {
			onsets := 0
			text, err := worker.Hear(t.Context(), file(noises[name]), speech.HearOptions{Speech: func() { onsets++ }})
			must(t, err)
			fmt.Printf("%-7s 90 s of %-7s onsets %d, heard %q\n", detector, name, onsets, text)
		}
	}
}

// TestHandsFreeOnsets times the gate from the first sound within 10 dB of the speech. The readers' rooms are only 20 dB below it.
func TestHandsFreeOnsets(t *testing.T) {
	const lead, glance = 2 * time.Second, second / 200
	var delays []time.Duration
	clips := readings(t)
	if !testing.Short() {
		clips = append(clips, telephonePrompts(t)...)
	}
	for _, c := range clips {
		pcm := room.AtLevel(c.pcm, -26)
		for len(pcm) > glance && room.Level(pcm[:glance]) < -36 {
			pcm = pcm[glance:]
		}
		verdicts, err := vad.NewGate().Detect(t.Context(), room.Mix(room.Noise(1, lead+time.Second, -60), pcm, lead))
		must(t, err)
		if frame := slices.Index(verdicts, true); frame >= 0 {
			delays = append(delays, audio.Duration((frame+1)*vad.FrameSize, second)-lead)
		}
	}
	slices.Sort(delays)
	fmt.Printf("gate onset: median %v, p90 %v; noticed within a second: %d of %d\n", delays[len(delays)/2], delays[len(delays)*9/10], len(delays), len(clips))
}
