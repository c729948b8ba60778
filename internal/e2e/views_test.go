package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
	"qwenaudio/internal/testkit/scripted"
)

const ctrlX = "\x18"

func submit(screen *testkit.Terminal, text string) {
	screen.Type(text)
	screen.Tap(testkit.Enter)
}

func TestATaskIsTakenBackByKeyAndAnothersResultIsHeard(t *testing.T) {
	voice := scripted.NewLLM(t,
		scripted.Call("a", "spawn_thinking", `{"objective":"Wait for ever [[hang]]"}`), scripted.Say("Started."),
		scripted.Call("b", "spawn_thinking", `{"objective":"[[sleep 1s]] [[say The weather in Paris is fine. The **rest** is only shown.]]"}`), scripted.Say("On it."))
	card := testkit.NewSoundCard(t, cardRate)
	home := newHome(t, card.Env(), voice.Env(), agents.Scripted(t))
	screen := testkit.StartTmux(t, home.Command())
	screen.WaitFor(ready)

	submit(screen, "Wait")
	screen.WaitFor("ctrl+x cancels it")
	screen.WaitFor("Started.")
	screen.Type(ctrlX)
	screen.WaitFor("cancelled")

	submit(screen, "Look at the weather")
	screen.WaitFor("✓ task 2 done")
	screen.WaitFor("The rest is only shown.")
	screen.WaitFor("qwen Task 2 is done.")
	screen.WaitFor(speaking)
	testkit.Eventually(t, "the result to count as heard", func() bool {
		return strings.Contains(home.Run("tasks", "show", "2", "--json"), "delivered")
	})
}

func TestMemoryAndConversationsAreReviewedOnTheScreen(t *testing.T) {
	voice := scripted.NewLLM(t, scripted.Call("a", "memory", `{"action":"append","document":"user","content":"Answer briefly"}`), scripted.Say("Noted."))
	editor := []string{`EDITOR=echo '- Written by hand' >>`}
	home := newHome(t, testkit.NoSoundCard(t), voice.Env(), editor)
	screen := testkit.StartTmux(t, home.Command())
	holds := func(text string, wanted bool) {
		t.Helper()
		testkit.Eventually(t, "a change of USER.md about "+text, func() bool {
			content, _ := os.ReadFile(filepath.Join(home.Dir, "data", "USER.md"))
			return strings.Contains(string(content), text) == wanted
		})
	}
	screen.WaitFor(ready)
	submit(screen, "Always be brief")
	screen.WaitFor("USER.md changed by the voice")
	screen.WaitFor("Noted.")
	submit(screen, "/history")
	screen.WaitFor("1 you Always be brief")

	screen.Type("\t\t")
	screen.WaitFor("• Answer briefly")
	submit(screen, "e, in French")
	screen.WaitFor("• Answer briefly, in French")
	screen.Type("u")
	screen.WaitFor("was undone")
	holds("French", false)
	screen.Type("o")
	screen.WaitFor("• Written by hand")
	screen.Type("xy")
	screen.WaitFor("Erased for good")
	holds("Answer briefly", false)
	holds("Written by hand", true)

	screen.Type("\t\t")
	submit(screen, "/new")
	screen.WaitFor("This is a new conversation")
	submit(screen, "/resume")
	screen.WaitFor("Always be brief")
	screen.Tap(testkit.Enter)
	screen.WaitFor("qwen Noted.")
}
