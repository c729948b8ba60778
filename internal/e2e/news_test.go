package e2e

import (
	"fmt"
	"strings"
	"testing"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
	"qwenaudio/internal/testkit/scripted"
	"qwenaudio/internal/testkit/standin"
)

func TestTheLocalVoiceSpeaksAResultInASentence(t *testing.T) {
	llm := scripted.NewLLM(t, scripted.Say("Noted."))
	card := testkit.NewSoundCard(t, cardRate)
	home := newHome(t, card.Env(), llm.Env(), agents.Scripted(t))
	screen := testkit.StartTerminal(t, home.Command())
	screen.WaitFor(ready)

	home.Run("tasks", "add", "[[say The garden is full of flowers. The rest is only for reading.]]")
	screen.WaitFor("only for reading")
	testkit.Eventually(t, "the result to be heard", func() bool { return strings.Contains(home.Run("tasks", "list", "--json"), `"delivered"`) })
	if asked := len(llm.Requests()); asked > 0 {
		t.Errorf("the language model was asked %d times", asked)
	}
	if heard := wantSpoken(t, home, screen, card.Speaker, 0, "flowers", "garden"); strings.Contains(heard, "reading") {
		t.Errorf("more than a sentence was spoken: %q", heard)
	}
}

func TestACloudVoiceStartsATaskAsksAndTakesOnlyARealYes(t *testing.T) {
	c := newCloud(t)
	c.home = testkit.NewHome(t, append(append(c.card.Env(), c.service.Env()...), agents.Scripted(t)...)...)
	c.screen = testkit.StartTerminal(t, c.home.Command())
	c.screen.WaitFor(ready)
	speak := func(words string, replies ...standin.Reply) {
		c.service.Hear(words)
		c.service.Reply(replies...)
		release := c.screen.Hold(testkit.Key(0x12))
		c.screen.WaitFor(listening)
		c.card.Say(testkit.Speech(t, "question.wav"))
		release()
	}
	approves := standin.Reply{Calls: []standin.Call{{Name: "respond_agent_permission", Arguments: `{"decision":"always"}`}}}
	told := func(words string) {
		t.Helper()
		testkit.Eventually(t, "the model to be told "+words, func() bool { return strings.Contains(fmt.Sprint(c.service.History()), words) })
		c.screen.WaitFor(ready)
	}

	speak("Clean the build.",
		standin.Reply{Calls: []standin.Call{{Name: "spawn_thinking", Arguments: `{"objective":"[[ask make clean]]"}`}}}, standin.Reply{Text: "Started."},
		approves, standin.Reply{Text: "May it run make clean?"})
	told("invalid_permission_response")
	c.screen.WaitFor("$ make clean")

	speak("Yes.", approves, standin.Reply{Text: "Allowed."}, standin.Reply{Text: "It is clean."})
	told(`"decision":"once"`)
	told(`Its report: "yes"`)
	c.screen.WaitFor("It is clean.")
	if violations := c.service.Violations(); len(violations) > 0 {
		t.Errorf("the service would have refused: %q", violations)
	}
}
