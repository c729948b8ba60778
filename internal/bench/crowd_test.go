//go:build bench

package bench

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/internal/client"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/standin"
)

// TestCrowd has the TUI talk while others follow its conversation, and looks for holes in what the speaker plays.
// The service sends a steady note only a tenth faster than it plays, so that a delay in the gateway would be heard.
func TestCrowd(t *testing.T) {
	const length, stalled = 5 * time.Second, 10
	for _, crowd := range []int{0, 100} {
		t.Run(fmt.Sprint(crowd), func(t *testing.T) {
			service, card, token := standin.Start(t, standin.Options{Dialect: standin.Audio}), testkit.NewSoundCard(t, cardRate), rand.Text()
			home := testkit.NewHome(t, slices.Concat(card.Env(), service.Env(), []string{"QWEN_AUDIO_GATEWAY_ACCESS_TOKEN=" + token})...)
			gateway, err := client.Remote(home.Serve([]string{"QWEN_AUDIO_LOG_CONSOLE=off"}), token)
			must(t, err)
			screen := testkit.StartTerminal(t, home.Command("--session", "crowd"))
			screen.WaitFor(ready)
			var followed atomic.Int64
			for i := range crowd {
				attend(t, gateway, i >= stalled, &followed)
			}

			var toSound series
			var gaps int
			turns := trials(10)
			for range turns {
				service.Reply(standin.Reply{Text: strings.Repeat("word ", 100), Length: length, Paced: true, Haste: 5 * time.Millisecond})
				release := screen.Hold(testkit.Space)
				screen.WaitFor(listening)
				from := card.Speaker.Len()
				time.Sleep(time.Until(card.Say(testkit.Speech(t, "question.wav")).Add(releaseDelay)))
				released := time.Now()
				release()
				start := card.Speaker.WaitForSound(from)
				card.Speaker.WaitForQuiet(start, time.Second)
				screen.WaitFor(ready)
				toSound, gaps = append(toSound, card.Speaker.TimeOf(start).Sub(released)), gaps+gapsIn(card.Speaker.Since(start))
			}
			toSound.print(fmt.Sprintf("%d other clients: key release to sound", crowd))
			fmt.Printf("%-46s %d in %v of sound\n", fmt.Sprintf("%d other clients: gaps", crowd), gaps, time.Duration(turns)*length)
			if want := int64(max(crowd-stalled, 0) * turns); followed.Load() != want {
				t.Errorf("%d of %d turns reached those who read", followed.Load(), want)
			}
		})
	}
}

// attend joins as the Node edition's web UI does. One that reads counts the turns that it sees.
func attend(t *testing.T, gateway *client.Gateway, reads bool, turns *atomic.Int64) {
	conn, err := gateway.Dial(t.Context(), "crowd")
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	conn.Send(api.Event{Type: api.Connect, Hello: &api.Hello{VoiceEnabled: true, InputEnabled: new(false)}})
	for receive(t, conn).Type != api.VoiceReady {
	}
	if !reads {
		return
	}
	go func() {
		for event, err := conn.Receive(); err == nil; event, err = conn.Receive() {
			if event.Type == api.TurnDone {
				turns.Add(1)
			}
		}
	}()
}

// gapsIn counts the silences of 2 ms or more that have sound after them.
func gapsIn(pcm []int16) (gaps int) {
	const audible = 100
	quiet := 0
	for _, sample := range pcm {
		if -audible < sample && sample < audible {
			quiet++
			continue
		}
		if quiet >= audio.Count(2*time.Millisecond, cardRate) {
			gaps++
		}
		quiet = 0
	}
	return gaps
}
