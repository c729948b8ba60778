//go:build bench

package bench

import (
	"fmt"
	"testing"
	"time"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/standin"
)

// TestCloudTurn measures what we add on either side of a service that takes no time.
func TestCloudTurn(t *testing.T) {
	service := standin.Start(t, standin.Options{Dialect: standin.Audio})
	card := testkit.NewSoundCard(t, cardRate)
	screen := testkit.StartTerminal(t, testkit.NewHome(t, append(card.Env(), service.Env()...)...).Command())
	screen.WaitFor(ready)

	type turn struct{ toCommit, toSound time.Duration }
	turns := askAll(t, func(question []int16) turn {
		release := screen.Hold(testkit.Space)
		screen.WaitFor(listening)
		from := card.Speaker.Len()
		time.Sleep(time.Until(card.Say(question).Add(releaseDelay)))
		released := time.Now()
		release()

		start := card.Speaker.WaitForSound(from)
		card.Speaker.WaitForQuiet(start, rest)
		screen.WaitFor(ready)
		commits, responses := service.Frames("input_audio_buffer.commit"), service.Responses()
		return turn{commits[len(commits)-1].At.Sub(released), card.Speaker.TimeOf(start).Sub(responses[len(responses)-1].FirstAudio)}
	})
	column(turns, func(t turn) time.Duration { return t.toCommit }).print("cloud: key release to commit on the wire")
	column(turns, func(t turn) time.Duration { return t.toSound }).print("cloud: first audio received to sound")
	fmt.Printf("%-46s %d bytes\n", "cloud: first session.update", len(service.Frames("session.update")[0].Data))
}
