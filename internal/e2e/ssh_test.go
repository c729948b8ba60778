package e2e

import (
	"slices"
	"strings"
	"testing"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
	"qwenaudio/internal/testkit/scripted"
)

func TestALaptopTalksThroughSSHAndWakesIntoTheSameConversation(t *testing.T) {
	voice := scripted.NewLLM(t, scripted.Say("It is Paris."), scripted.Say("Still here."))
	desk := newHome(t, voice.Env(), agents.Scripted(t))
	desk.Run("memory", "add", "user", "Kept at the desk")
	desk.Run("tasks", "add", "Tidy the shed [[hang]]")
	sshd, card := testkit.NewSSHD(t, desk), testkit.NewSoundCard(t, cardRate)
	laptop := testkit.NewHome(t, slices.Concat(sshd.Env(), card.Env())...)
	screen := testkit.StartTerminal(t, laptop.Command("ssh", "desk:go"))
	screen.WaitFor(ready)
	screen.WaitFor("desk:~/go")

	release := screen.Hold(testkit.Space)
	screen.WaitFor(listening)
	card.Say(testkit.Speech(t, "question.wav"))
	release()
	screen.WaitFor("What is the capital of France")
	card.Speaker.WaitForSound(0)
	screen.WaitFor(ready)

	laptop.Run("talk", "--start", "--json")
	screen.WaitFor(listening)
	laptop.Run("talk", "--cancel", "--json")
	screen.WaitFor(ready)

	sshd.Stall()
	testkit.Eventually(t, "a second connection", func() bool { return sshd.Connections() == 2 })
	screen.WaitFor(ready)
	submit(screen, "Are you there?")
	screen.WaitFor("Still here.")
	if read := strings.Join(voice.Requests()[1].Transcript(), "\n"); !strings.Contains(read, "It is Paris.") {
		t.Errorf("after waking, the model read %q", read)
	}
	screen.Type("\t")
	screen.WaitFor("1 of 1")
	screen.Type("j\t")
	screen.WaitFor("Kept at the desk")
}

func TestSSHAsksBeforeTheScreenOpensAndNeverAfter(t *testing.T) {
	sshd := testkit.NewSSHD(t, newHome(t, scripted.NewLLM(t, scripted.Say("Hello.")).Env()))
	sshd.Prompt("open sesame")
	laptop := testkit.NewHome(t, slices.Concat(sshd.Env(), testkit.NoSoundCard(t))...)
	screen := testkit.StartTerminal(t, laptop.Command("ssh", "desk"))
	screen.WaitFor("continue connecting")
	submit(screen, "yes")
	screen.WaitFor("Enter passphrase")
	submit(screen, "open sesame")
	screen.WaitFor(ready)

	sshd.Cut()
	screen.WaitFor("cannot log in to desk again without asking")
	if asked := strings.Count(screen.Output(), "Enter passphrase"); asked != 1 {
		t.Errorf("ssh asked %d times", asked)
	}
}
