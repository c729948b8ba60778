package e2e

import (
	"syscall"
	"testing"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/scripted"
)

func TestWithNoSoundDeviceItWorksByTextAndSaysWhy(t *testing.T) {
	screen := testkit.StartTerminal(t, newHome(t, testkit.NoSoundCard(t)).Command())
	screen.WaitFor(ready)
	screen.WaitFor("No microphone was found")
	screen.WaitFor("No speaker was found")

	screen.Type("What is the capital of France?")
	screen.Tap(testkit.Enter)
	screen.WaitFor("Paris")
	screen.WaitFor(ready)
	wantNoNativeOutput(t, screen)
}

func TestSoundServerRestartLeavesTheScreenClean(t *testing.T) {
	card := testkit.NewSoundCard(t, cardRate)
	llm := scripted.NewLLM(t, scripted.Say("The capital of France is Paris."))
	home := newHome(t, card.Env(), llm.Env())
	screen := testkit.StartTerminal(t, home.Command())
	screen.WaitFor(ready)
	screen.Tap(testkit.Space)
	screen.WaitFor(listening)
	screen.Tap(testkit.Escape)

	card.Stop()
	screen.WaitFor("no microphone")
	card.Start()

	release := screen.Hold(testkit.Space)
	screen.WaitFor(listening)
	card.Say(testkit.Speech(t, "question.wav"))
	release()
	screen.WaitFor("What is the capital of France")
	wantSpoken(t, home, screen, card.Speaker, 0, "paris", "capital")
	wantNoNativeOutput(t, screen)
}

func TestEveryExitRestoresTheTerminal(t *testing.T) {
	card := testkit.NewSoundCard(t, cardRate)
	home := newHome(t, card.Env(), scripted.NewLLM(t, scripted.Say("Hello.")).Env())
	for name, leave := range map[string]func(*testkit.Terminal){
		"command": func(screen *testkit.Terminal) {
			screen.Type("/exit")
			screen.Tap(testkit.Enter)
		},
		"ctrl+c": func(screen *testkit.Terminal) { screen.Tap(testkit.CtrlC) },
		"SIGHUP": func(screen *testkit.Terminal) { screen.Signal(syscall.SIGHUP) },
		"SIGTERM while recording": func(screen *testkit.Terminal) {
			screen.Tap(testkit.Space)
			screen.WaitFor(listening)
			screen.Signal(syscall.SIGTERM)
		},
	} {
		t.Run(name, func(t *testing.T) {
			screen := testkit.StartTerminal(t, home.Command())
			screen.WaitFor(ready)
			if len(screen.Altered()) == 0 {
				t.Fatal("the program has not taken the terminal over")
			}

			leave(screen)
			if code := screen.Wait(); code != 0 {
				t.Errorf("the exit code is %d", code)
			}
			if changes := screen.Altered(); len(changes) > 0 {
				t.Errorf("the terminal was left with %v", changes)
			}
			wantNoNativeOutput(t, screen)
		})
	}
}
