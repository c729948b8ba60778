//go:build bench

package bench

import (
	"strings"
	"testing"
	"time"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/scripted"
)

const repeats = 20

// TestTalkKeyToSilence interrupts while the rest of the answer is still being synthesised.
func TestTalkKeyToSilence(t *testing.T) {
	// Voiced throughout, so that there is no pause for the key to fall into.
	story := strings.Repeat("We were all rolling along a lonely railway line in a roaring yellow lorry. ", 8)
	card := testkit.NewSoundCard(t, cardRate)
	llm := scripted.NewLLM(t, scripted.Say(story))
	screen := testkit.StartTerminal(t, newHome(t, card.Env(), llm.Env()).Command())
	var delays series
	for i := range trials(repeats) {
		screen.WaitFor(ready)
		from := card.Speaker.Len()
		screen.Type("Go on")
		screen.Tap(testkit.Enter)
		start := card.Speaker.WaitForSound(from)
		time.Sleep(150*time.Millisecond + time.Duration(i)*7*time.Millisecond) // out of step with the card's period

		pressed := time.Now()
		release := screen.Hold(testkit.Space)
		silent := card.Speaker.WaitForQuiet(start, rest)
		delays = append(delays, card.Speaker.TimeOf(silent).Sub(pressed))
		screen.Tap(testkit.Escape)
		release()
	}
	delays.print("talk key to silence")
}

func TestLaunchToFirstFrame(t *testing.T) {
	home := newHome(t, testkit.NewSoundCard(t, cardRate).Env())
	var delays series
	for range trials(repeats) {
		screen := testkit.StartTerminal(t, home.Command())
		delays = append(delays, screen.FirstFrame().Sub(screen.Started))
		screen.WaitFor(ready) // a gateway that is still starting could not be stopped
		screen.Tap(testkit.CtrlC)
		screen.Wait()
		home.StopGateway()
	}
	delays.print("launch to first frame, no gateway running")
}
