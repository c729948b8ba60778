package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
	"qwenaudio/internal/testkit/scripted"
)

func TestATaskIsStartedApprovedAndLeftRunningByKey(t *testing.T) {
	voice := scripted.NewLLM(t, scripted.Say("Noted."))
	home := newHome(t, testkit.NoSoundCard(t), voice.Env(), agents.OpenCode(t, agents.NewModel(t)), []string{"QWEN_AUDIO_AGENT_BACKEND_PERMISSION_MODE=ask"})
	screen := testkit.StartTerminal(t, home.Command())
	screen.WaitFor(ready)
	screen.Type("\t")
	screen.WaitFor("No tasks yet")

	proof := filepath.Join(home.Dir, "data", "workspace", "proof")
	screen.Type("n[[run touch proof]] [[say It is **there** now.]]")
	screen.Tap(testkit.Enter)
	screen.WaitFor("$ touch proof")
	screen.WaitFor("y/n answer")
	if _, err := os.Stat(proof); err == nil {
		t.Fatal("the command ran before it was approved")
	}
	screen.Type("y")
	screen.WaitFor("It is there now.")
	if _, err := os.Stat(proof); err != nil {
		t.Fatal(err)
	}

	screen.Type("f[[hang]]")
	screen.Tap(testkit.Enter)
	screen.WaitFor("Working.")
	screen.Tap(testkit.CtrlC)
	if screen.Wait(); !screen.Shows("A task is still running") || len(screen.Altered()) > 0 {
		t.Errorf("it left the terminal with %v, showing:\n%s", screen.Altered(), screen.Screen())
	}
	home.Run("tasks", "cancel", "2")
}
