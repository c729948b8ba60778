//go:build bench

package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
	"qwenaudio/internal/testkit/websearch"
)

var frames = flag.String("frames", "", "the folder for TestDemo's frames, which scripts/demo makes into a GIF")

// TestDemo plays the README's demo.
func TestDemo(t *testing.T) {
	site, card := websearch.New(t, apiary), testkit.NewSoundCard(t, cardRate)
	home := newHome(t, card.Env(), site.Env(), agents.OpenCode(t, agents.NewModel(t)), []string{"QWEN_AUDIO_AGENT_BACKEND_PERMISSION_MODE=ask"})
	// The agent's model takes its cues from the user's standing directions.
	prepare := exec.Command("sh", "-ec", `git init -q src/shop; echo 'test:' > src/shop/Makefile
		mkdir -m 700 -p data; echo '[[run make test]] [[say All the tests pass.]]' > data/USER.md`)
	prepare.Dir = home.Dir
	if out, err := prepare.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	program := home.Command()
	program.Dir = filepath.Join(home.Dir, "src", "shop")
	screen := testkit.StartTerminal(t, program)
	screen.WaitFor(ready)
	rolling := film(t, screen, cmp.Or(*frames, t.TempDir()))

	say := func(key testkit.Key, request, shown string) {
		t.Helper()
		release := screen.Hold(key)
		screen.WaitFor(listening)
		card.Say(testkit.Speech(t, "requests/"+request+".wav"))
		release()
		screen.WaitFor(shown)
	}
	const toRead = 1500 * time.Millisecond
	hearOut := func() {
		t.Helper()
		time.Sleep(toRead)
		screen.WaitFor(ready)
	}

	say(testkit.Space, "add", "Added milk and apples to your shopping list.")
	hearOut()
	say(testkit.Space, "task", "Run the tests in this project?")
	hearOut()
	say(testkit.Space, "yes", "Started task 1")
	time.Sleep(toRead)
	rolling.Store(false) // while OpenCode starts
	screen.WaitFor("$ make test")
	rolling.Store(true)
	hearOut()
	say(testkit.Key(0x12), "yes", "Allowed.") // ctrl+r talks over the dialog too
	screen.WaitFor("Task 1 is done.")
	hearOut()
	say(testkit.Space, "search", "[1] "+apiary.Title)
	hearOut()
	time.Sleep(toRead)
}

// film saves the screen seven times a second, for as long as it is rolling.
func film(t *testing.T, screen *testkit.Terminal, folder string) (rolling *atomic.Bool) {
	rolling = new(atomic.Bool)
	rolling.Store(true)
	done := make(chan struct{})
	t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		for shutter, n := time.Tick(time.Second/7), 0; t.Context().Err() == nil; <-shutter {
			if !rolling.Load() {
				continue
			}
			n++
			if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("%04d", n)), []byte(screen.Styled()), 0o600); err != nil {
				t.Error(err)
			}
		}
	}()
	return rolling
}
