//go:build bench

package bench

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/standin"
)

// TestStreamingAndRest counts the TUI and its gateway together, while the user speaks, while a cloud voice answers, and afterwards.
func TestStreamingAndRest(t *testing.T) {
	const streaming, settling, resting = 10 * time.Second, 15 * time.Second, 15 * time.Second
	install(t)
	service := standin.Start(t, standin.Options{Dialect: standin.Audio})
	service.Reply(standin.Reply{Text: strings.Repeat("We were all rolling along a lonely railway line in a roaring yellow lorry. ", 2), Length: streaming + 2*time.Second, Paced: true})
	card := testkit.NewSoundCard(t, cardRate)
	tui := testkit.NewHome(t, append(card.Env(), service.Env()...)...).Command()
	screen := testkit.StartTerminal(t, tui)
	screen.WaitFor(ready)
	both := familyOf(t, tui.Process.Pid)

	question := testkit.Speech(t, "question.wav")
	speech := slices.Repeat(question, 1+int(streaming.Seconds())*testkit.SpeechRate/len(question))
	release := screen.Hold(testkit.Space)
	screen.WaitFor(listening)
	report("TUI and gateway: the user speaks", "%v, %v", both.effortOf(func() { card.Say(speech) }), both.memory())
	from := card.Speaker.Len()
	release()
	card.Speaker.WaitForSound(from)
	report("TUI and gateway: a cloud voice answers", "%v, %v", both.watch(streaming), both.memory())
	if testing.Short() {
		return
	}

	screen.WaitFor(ready)
	testkit.Eventually(t, "the microphone and the speaker to be closed", func() bool {
		time.Sleep(time.Second)
		recording, playing := card.Streams()
		return recording+playing == 0
	})
	time.Sleep(settling)
	drawn := len(screen.Output())
	report("TUI and gateway: at rest, devices closed", "%v, %v, %d bytes drawn", both.watch(resting), both.memory(), len(screen.Output())-drawn)
}

// TestKeystrokeToFrame types ten keys a second under conversations of three lengths.
func TestKeystrokeToFrame(t *testing.T) {
	const draft, pace = "pack-my-box-with-five-dozen-liquor-jugs-and-mind-the-step-60", 100 * time.Millisecond
	home := testkit.NewHome(t, append(testkit.NoSoundCard(t), standin.Start(t, standin.Options{Dialect: standin.Audio}).Env()...)...)
	for _, turns := range []int{5, 500, 5000} {
		newTalker().store(t, home, fmt.Sprint(turns), turns, time.Now())
		tui := home.Command("--session", fmt.Sprint(turns))
		screen := testkit.StartTerminal(t, tui)
		screen.WaitFor(ready)
		time.Sleep(2 * rest)

		var delays series
		spent := family{tui.Process.Pid}.effortOf(func() {
			for i := range trials(len(draft)) {
				delays = append(delays, typeUntil(t, screen, draft[i:i+1], "❯ "+draft[:i+1]))
				time.Sleep(pace)
			}
		})
		delays.print(fmt.Sprintf("key to frame, %d turns", turns))
		report(fmt.Sprintf("CPU for a key, %d turns", turns), "%.2f ms", milliseconds(spent.onCPU)/float64(len(delays)))
		screen.Signal(os.Interrupt)
		screen.Wait()
	}
}

// typeUntil is how long a key took to put text on the screen.
func typeUntil(t *testing.T, screen *testkit.Terminal, key, text string) time.Duration {
	pressed := time.Now()
	screen.Type(key)
	for {
		shown, drawn := screen.Frame()
		if strings.Contains(shown, text) {
			return drawn.Sub(pressed)
		}
		if time.Sleep(time.Millisecond); time.Since(pressed) > testkit.Patience {
			t.Fatalf("the screen never showed %q", text)
		}
	}
}
