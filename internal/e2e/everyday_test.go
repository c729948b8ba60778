package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
	"qwenaudio/internal/testkit/websearch"
)

func TestEveryFeatureWorksAloudWithTheTinyModels(t *testing.T) {
	site, card := websearch.New(t, apiary), testkit.NewSoundCard(t, cardRate)
	home := newHome(t, card.Env(), site.Env(), agents.OpenCode(t, agents.NewModel(t)), []string{"QWEN_AUDIO_AGENT_BACKEND_PERMISSION_MODE=ask"})
	// Nobody can say the cues that steer the agent's model, so they reach it as the user's standing directions.
	goOn, proof := filepath.Join(home.Dir, "go-on"), filepath.Join(home.Dir, "data", "workspace", "proof")
	write := func(path, content string) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	screen := testkit.StartTerminal(t, home.Command())
	screen.WaitFor(ready)
	write(filepath.Join(home.Dir, "data", "USER.md"), "[[wait "+goOn+"]] [[run touch proof]] [[say The garden is full of flowers.]]\n")

	var from int
	say := func(request, shown string) {
		t.Helper()
		release := screen.Hold(testkit.Key(0x12)) // it talks over the approval dialog too
		screen.WaitFor(listening)
		card.Say(testkit.Speech(t, "requests/"+request+".wav"))
		from = card.Speaker.Len()
		release()
		screen.WaitFor(shown)
	}
	hear := func(words ...string) {
		t.Helper()
		wantSpoken(t, home, screen, card.Speaker, from, words...)
	}

	say("time", "It's ")
	say("add", "Added milk and apples to your shopping list.")
	say("list", "Your shopping list has milk and apples.")
	hear("milk", "apples", "shopping")

	say("remind", "Reminder in 3 seconds: check the music.")
	screen.WaitFor("Reminder: check the music")
	hear("music", "reminder")

	say("remember", "I'll remember: I live in London.")
	if kept, _ := os.ReadFile(filepath.Join(home.Dir, "data", "MEMORY.md")); !strings.Contains(string(kept), "- I live in London") {
		t.Errorf("MEMORY.md holds %q", kept)
	}

	say("task", "Start a task: Run the tests in this project?")
	say("yes", "Started task 2")
	say("status", "Task 2 is running.")
	write(goOn, "")
	screen.WaitFor("$ touch")
	if _, err := os.Stat(proof); err == nil {
		t.Error("the agent did not wait for approval")
	}
	say("yes", "Allowed.")
	screen.WaitFor("Task 2 is done.")
	hear("flowers", "garden")
	if _, err := os.Stat(proof); err != nil {
		t.Errorf("the approved command did not run: %v", err)
	}

	say("search", "[1] "+apiary.Title)
	hear("honey", "bees", "found")
	if queries := site.Queries(); len(queries) != 1 || queries[0] != "honey" {
		t.Errorf("the site was asked %q", queries)
	}
}
