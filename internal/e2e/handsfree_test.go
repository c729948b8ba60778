package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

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

func TestHandsFreeWithTheLocalVoice(t *testing.T) {
	story := strings.Repeat("We were all rolling along a lonely railway line in a roaring yellow lorry. ", 20)
	card, llm := testkit.NewSoundCard(t, cardRate), scripted.NewLLM(t, scripted.Say(story), scripted.Say("Honey is sweet."), scripted.Say("Madrid."))
	home := newHome(t, card.Env(), llm.Env(), []string{"QWEN_AUDIO_SLEEP_MS=3000", "QWEN_AUDIO_WAKE_PHRASE=What is the capital"})
	screen := testkit.StartTerminal(t, home.Command("--audio-mode", "full"))
	screen.WaitFor("asleep")
	card.Say(testkit.Speech(t, "questions/planet.wav"))
	card.Say(slices.Concat(room.Silence(time.Second), testkit.Speech(t, "question.wav")))
	screen.WaitFor(speaking)
	if screen.Shows("planet") || !screen.Shows("France") {
		t.Fatalf("it woke to the wrong words:\n%s", screen.Screen())
	}

	card.Say(slices.Concat(room.Silence(2500*time.Millisecond), testkit.Speech(t, "questions/bees.wav")))
	screen.WaitFor("Honey is sweet.")
	screen.WaitFor("How do")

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
	c.service.Hear("Half a thought")
	c.service.Hear("The whole thought")
	c.service.Reply(standin.Reply{Text: "Too soon."}, standin.Reply{Text: "Just right."})
	c.card.Say(slices.Concat(speech, room.Silence(1500*time.Millisecond), speech))
	c.screen.WaitFor("Just right.")
	if responses := c.service.Responses(); len(responses[len(responses)-1].History) != 3 || c.screen.Shows("Half a thought") || c.screen.Shows("Too soon") {
		t.Errorf("the turn was not reopened: %+v\n%s", responses[len(responses)-1].History, c.screen.Screen())
	}

	c.screen.WaitFor(handsFree)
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
