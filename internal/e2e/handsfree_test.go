package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/room"
	"qwenaudio/internal/testkit/scripted"
	"qwenaudio/internal/testkit/standin"
)

const (
	handsFree = "● hands-free"
	ctrlT     = testkit.Key(0x14)
	ctrlO     = testkit.Key(0x0f)
)

// The recordings hold their own pauses, since the gateway counts samples and a busy machine keeps no time.
func TestHandsFreeWithTheLocalVoice(t *testing.T) {
	story := strings.Repeat("We were all rolling along a lonely railway line in a roaring yellow lorry. ", 20)
	card, llm := testkit.NewSoundCard(t, cardRate), scripted.NewLLM(t, scripted.Say(story), scripted.Say("Honey is sweet."))
	home := newHome(t, card.Env(), llm.Env(), []string{"QWEN_AUDIO_SLEEP_MS=1000"})
	screen := testkit.StartTerminal(t, home.Command("--audio-mode", "full"))
	screen.WaitFor("asleep")
	card.Say(slices.Concat(testkit.Speech(t, "questions/planet.wav"), room.Silence(time.Second), testkit.Speech(t, "wake.wav")))
	screen.WaitFor(speaking)
	if asked := llm.Requests()[0].Transcript(); len(asked) != 1 || !strings.Contains(asked[0], "France") || strings.Contains(asked[0], "planet") {
		t.Fatalf("it woke to %q", asked)
	}

	card.Say(slices.Concat(room.Silence(2500*time.Millisecond), testkit.Speech(t, "questions/bees.wav")))
	screen.WaitFor("Honey is sweet.")
	if asked := llm.Requests()[1].Transcript(); !strings.HasPrefix(asked[len(asked)-1], "user: How do") {
		t.Errorf("the interruption was %q", asked[len(asked)-1])
	}

	screen.Tap(ctrlT)
	screen.WaitFor(ready)
	testkit.Eventually(t, "a closed microphone", func() bool { recording, _ := card.Streams(); return recording == 0 })
}

func TestHandsFreeAndDictationWithACloudVoice(t *testing.T) {
	c := newCloud(t)
	c.screen = testkit.StartTerminal(t, c.home.Command())
	c.screen.WaitFor(ready)
	c.ask("I am Ada.", "Hello, Ada.")
	c.screen.Tap(ctrlT)
	c.screen.WaitFor("mic open")

	speech := testkit.Speech(t, "question.wav")
	// It has no sound, or the microphone would be deaf while the canceller learnt the room.
	hushed := standin.Reply{Text: "Go on.", PCM: make([]int16, 2400)}
	c.service.Reply(hushed, hushed)
	c.card.Say(slices.Concat(speech, room.Silence(1500*time.Millisecond), speech))
	testkit.Eventually(t, "both halves in one turn", func() bool {
		responses := c.service.Responses()
		given := responses[len(responses)-1].History
		return len(given) == 3 && given[2].Audio > audio.Duration(2*len(speech), testkit.SpeechRate)
	})
	testkit.Eventually(t, "the first half's answer to be withdrawn", func() bool {
		shown := c.screen.Screen()
		return strings.Contains(shown, handsFree) && strings.Count(shown, hushed.Text) == 1
	})

	c.service.Hear("Only a draft")
	release := c.screen.Hold(ctrlO)
	c.screen.WaitFor("dictating")
	c.card.Say(speech)
	release()
	c.screen.WaitFor(handsFree)
	c.screen.WaitFor("❯ Only a draft")
	c.screen.Tap(ctrlT)
	if given := c.ask(", edited", "Noted.").History; len(given) != 5 || given[4].Text != "Only a draft, edited" {
		t.Errorf("the model was given %+v", given)
	}
}
