//go:build bench

package bench

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/room"
	"qwenaudio/internal/testkit/scripted"
	"qwenaudio/internal/testkit/standin"
)

const (
	handsFree = "● hands-free"
	// pilotHz is a note that the speaker can play and the microphone's 16 kHz cannot hold.
	pilotHz = 9600
)

// inRoom opens the screen hands-free. No room of a seed from 200 on was tuned on.
func inRoom(t *testing.T, r room.Room, settings ...[]string) (*testkit.SoundCard, *testkit.Terminal) {
	card := testkit.NewSoundCard(t, cardRate)
	r.Connect(card)
	home := newHome(t, append(settings, card.Env(), []string{"QWEN_AUDIO_SLEEP_MS=0"})...)
	screen := testkit.StartTerminal(t, home.Command("--audio-mode", "auto"))
	screen.WaitFor(handsFree)
	return card, screen
}

func TestHandsFreeLastWordToFirstSound(t *testing.T) {
	card, screen := inRoom(t, room.Typical(200))
	printAnswers("hands-free", askAll(t, func(question []int16) answer {
		from, spoken := card.Speaker.Len(), card.SayOver(question)
		now := time.Now()
		heard := listen(t, card.Speaker, from, now, func() bool { return screen.Shows(handsFree) })
		screen.Tap(testkit.Escape)
		screen.WaitFor(handsFree)
		_, lastWord := spoken()
		heard.delay -= lastWord.Sub(now)
		time.Sleep(2 * time.Second) // or the next question would reopen this one
		return heard
	}))
}

// TestOnsetToDucking follows the volume by a faint note in the answer.
func TestOnsetToDucking(t *testing.T) {
	var story []int16
	for range 8 {
		story = append(story, audio.Resample(testkit.Speech(t, "stops-early.wav"), api.InputRate, api.OutputRate)...)
	}
	for i := range story {
		story[i] = story[i]/2 + int16(1000*math.Sin(2*math.Pi*pilotHz*float64(i)/api.OutputRate))
	}
	var delays series
	missed := 0
	for seed := range uint64(trials(3)) {
		t.Run(fmt.Sprint("room", 201+seed), func(t *testing.T) {
			service := standin.Start(t, standin.Options{Dialect: standin.Audio})
			card, screen := inRoom(t, room.Typical(201+seed), service.Env())
			settle := 6 * time.Second
			for _, name := range []string{"questions/bees", "questions/story", "question", "requests/add", "requests/search", "requests/remind", "requests/yes"}[:trials(7)] {
				service.Reply(standin.Reply{Text: "A story.", PCM: story}, standin.Reply{})
				from := card.Speaker.Len()
				screen.Type("Go on")
				screen.Tap(testkit.Enter)
				start := card.Speaker.WaitForSound(from)
				time.Sleep(settle)
				settle = 2*time.Second + time.Duration(len(delays))*70*time.Millisecond
				onset, _ := card.SayOver(room.AtLevel(testkit.Speech(t, name+".wav"), -26))()
				if ducked, ok := pilotDrop(card.Speaker.Since(start)); ok && card.Speaker.TimeOf(start+ducked).After(onset) {
					delays = append(delays, card.Speaker.TimeOf(start+ducked).Sub(onset))
				} else {
					missed++
				}
				screen.WaitFor(handsFree)
			}
		})
	}
	delays.print("hands-free: voice onset to ducking")
	fmt.Printf("%-46s %d\n", "hands-free: never ducked, or too soon", missed)
}

// pilotDrop is where the note first falls to under half, for longer than a gap in the stream would last.
func pilotDrop(pcm []int16) (position int, found bool) {
	const window, lasting = cardRate / 200, 10
	var levels []float64
	for piece := range slices.Chunk(pcm, window) {
		var sum complex128
		for i, sample := range piece {
			sum += cmplx.Rect(float64(sample), 2*math.Pi*pilotHz*float64(i)/cardRate)
		}
		levels = append(levels, cmplx.Abs(sum))
	}
	usual := slices.Sorted(slices.Values(levels[:200]))[100]
	for i := range len(levels) - lasting {
		if slices.Max(levels[i:i+lasting]) < usual/2 {
			return i * window, true
		}
	}
	return 0, false
}

// TestHandsFreeLeftAlone counts the turns that nobody began. Its two halves run side by side.
func TestHandsFreeLeftAlone(t *testing.T) {
	length := 10 * time.Minute
	if testing.Short() {
		length = 30 * time.Second
	}
	var both sync.WaitGroup
	both.Go(func() { t.Run("own speech", func(t *testing.T) { talkToItself(t, length) }) })
	both.Go(func() {
		t.Run("noise", func(t *testing.T) {
			llm := scripted.NewLLM(t, scripted.Say("Yes?"))
			card, _ := inRoom(t, room.Typical(205), llm.Env())
			card.SayOver(room.Mix(room.Noise(205, length, -45), room.Typing(205, length), 0))
			time.Sleep(length)
			fmt.Printf("%-46s %d in %v\n", "hands-free: turns from noise and typing", len(llm.Requests()), length)
		})
	})
	both.Wait()
}

func talkToItself(t *testing.T, length time.Duration) {
	story := strings.Repeat("The keeper climbed ninety steps each evening, and lit the lamp. Ships passed; few ever stopped. "+
		"Why would they? Yes, the island had sheep, a well and one stubborn apple tree, but no harbour. ", 2)
	llm, r := scripted.NewLLM(t, scripted.Say(story)), room.Typical(204)
	r.Distortion, r.Drift = 2, 50
	card, screen := inRoom(t, r, llm.Env())
	var spoken time.Duration
	halved := 0
	for spoken < length && !t.Failed() {
		from := card.Speaker.Len()
		screen.Type("Go on")
		screen.Tap(testkit.Enter)
		start := card.Speaker.WaitForSound(from)
		screen.WaitFor(handsFree)
		spoken += audio.Duration(card.Speaker.WaitForQuiet(start, 1500*time.Millisecond)-start, cardRate)
		if screen.Shows("half duplex") {
			halved++
		}
	}
	unasked := slices.DeleteFunc(llm.Requests(), func(request scripted.Request) bool {
		lines := request.Transcript()
		return strings.HasSuffix(lines[len(lines)-1], "Go on") || strings.Contains(lines[len(lines)-1], "ummar")
	})
	for _, request := range unasked {
		lines := request.Transcript()
		t.Log(lines[len(lines)-1])
	}
	fmt.Printf("%-46s %d in %v; half duplex after %d answers\n", "hands-free: turns from its own speech", len(unasked), spoken.Round(time.Second), halved)
}
