//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/scripted"
)

// TestScrollingTenThousandTasks presses a key 60 times a second, or as fast as each is drawn.
func TestScrollingTenThousandTasks(t *testing.T) {
	const rate = 60
	home := newHome(t, testkit.NoSoundCard(t), scripted.NewLLM(t, scripted.Say("Noted.")).Env())
	must(t, os.MkdirAll(filepath.Join(home.Dir, "data"), 0o700))
	must(t, os.WriteFile(filepath.Join(home.Dir, "data", "tasks.json"), taskFile(finished(10_000)), 0o600))
	screen := testkit.StartTerminal(t, home.Command())
	screen.WaitFor(ready)
	screen.Type("\t")
	screen.WaitFor(" 1 of 10000")
	time.Sleep(rest)

	var delays series
	presses, began := trials(5*rate), time.Now()
	for i := range presses {
		time.Sleep(time.Until(began.Add(time.Duration(i) * time.Second / rate)))
		delays = append(delays, typeUntil(t, screen, "j", fmt.Sprintf(" %d of 10000", i+2)))
	}
	delays.print("tasks view: key to frame, 10,000 tasks")
	fmt.Printf("%-46s %.0f frames a second, of %d asked for\n", "tasks view: scrolling", min(float64(presses)/time.Since(began).Seconds(), rate), rate)
}
