package e2e

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/scripted"
)

const cardRate = 48000

func TestHoldTheKeyAndHearTheAnswer(t *testing.T) {
	card := testkit.NewSoundCard(t, cardRate)
	home := newHome(t, card.Env(), []string{"QWEN_AUDIO_MIC_WARM_MS=500"})
	screen := testkit.StartTerminal(t, home.Command())
	screen.WaitFor(ready)
	screen.WaitFor("only for trying things out")
	if recording, _ := card.Streams(); recording != 0 {
		t.Error("the microphone is open before the key was pressed")
	}

	for _, turn := range []struct{ file, question, answer string }{
		{"question.wav", "What is the capital of France", "paris"},
		{"questions/japan.wav", "What is the capital of Japan", "tokyo"},
	} {
		from := card.Speaker.Len()
		release := screen.Hold(testkit.Space)
		screen.WaitFor(listening)
		card.Say(testkit.Speech(t, turn.file))
		release()

		screen.WaitFor(turn.question)
		screen.WaitFor(turn.answer)
		wantSpoken(t, home, screen, card.Speaker, from, turn.answer)
	}

	screen.WaitFor("mic closed")
	if recording, _ := card.Streams(); recording != 0 {
		t.Error("the screen says that the microphone is closed, but it is open")
	}
	wantNoNativeOutput(t, screen)
}

func TestTapToTalkInTmux(t *testing.T) {
	card := testkit.NewSoundCard(t, cardRate)
	home := newHome(t, card.Env())
	screen := testkit.StartTmux(t, home.Command())
	screen.WaitFor(ready)

	screen.Tap(testkit.Space)
	screen.WaitFor(listening)
	card.Say(testkit.Speech(t, "question.wav"))
	screen.Tap(testkit.Space)

	screen.WaitFor("What is the capital of France")
	screen.WaitFor("Paris")
	wantSpoken(t, home, screen, card.Speaker, 0, "paris", "capital")
}

func TestHoldByAutoRepeatInTmux(t *testing.T) {
	card := testkit.NewSoundCard(t, cardRate)
	home := newHome(t, card.Env())
	screen := testkit.StartTmux(t, home.Command())
	screen.WaitFor(ready)

	release := screen.Hold(testkit.Space)
	screen.WaitFor(listening)
	card.Say(testkit.Speech(t, "question.wav"))
	release()

	screen.WaitFor("What is the capital of France") // whole, so the repeats did not split the recording
	screen.WaitFor("Paris")
	screen.WaitFor("Type a message") // the draft is still empty
	wantSpoken(t, home, screen, card.Speaker, 0, "paris", "capital")
}

func TestTalkKeyInterruptsTheAnswer(t *testing.T) {
	// The story outlasts every wait, so only an interruption can end it.
	story := strings.Repeat("The old sailor watched the waves and the weather, and then he went on with his work. ", 30)
	var interrupted atomic.Bool
	llm := scripted.NewLLM(t, func(w http.ResponseWriter, r *http.Request) {
		if interrupted.Load() {
			scripted.Say("The capital of France is Paris.")(w, r)
		} else {
			scripted.Say(story)(w, r)
		}
	})
	card := testkit.NewSoundCard(t, cardRate)
	home := newHome(t, card.Env(), llm.Env())
	screen := testkit.StartTerminal(t, home.Command())
	screen.WaitFor(ready)
	screen.Type("Tell me a story")
	screen.Tap(testkit.Enter)
	screen.WaitFor(speaking)
	start := card.Speaker.WaitForSound(0)

	interrupted.Store(true)
	release := screen.Hold(testkit.Space)
	screen.WaitFor(listening)
	silent := card.Speaker.WaitForQuiet(start, time.Second)
	card.Say(testkit.Speech(t, "question.wav"))
	release()

	screen.WaitFor("interrupted")
	screen.WaitFor("What is the capital of France")
	if heard := wantSpoken(t, home, screen, card.Speaker, silent, "paris", "capital"); strings.Contains(heard, "sailor") {
		t.Errorf("the story came back after the interruption: %q", heard)
	}
}
