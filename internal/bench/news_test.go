//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
	"qwenaudio/internal/testkit/standin"
)

// TestResultToVoice times an idle conversation, from a task's recorded end to the service's being sent its result.
func TestResultToVoice(t *testing.T) {
	service := standin.Start(t, standin.Options{Dialect: standin.Audio})
	card := testkit.NewSoundCard(t, cardRate)
	home := testkit.NewHome(t, append(append(card.Env(), service.Env()...), agents.Scripted(t)...)...)
	screen := testkit.StartTerminal(t, home.Command())
	screen.WaitFor(ready)
	var times series
	for i := range trials(20) {
		gate, from := filepath.Join(home.Dir, fmt.Sprint("gate", i)), card.Speaker.Len()
		home.Run("tasks", "add", "[[wait "+gate+"]]")
		time.Sleep(300 * time.Millisecond)
		must(t, os.WriteFile(gate, nil, 0o600))
		card.Speaker.WaitForQuiet(card.Speaker.WaitForSound(from), rest)
		screen.WaitFor(ready)
		_, after, _ := strings.Cut(home.Run("tasks", "list", "--json"), `"completedAt":`)
		var ended int64
		_, err := fmt.Sscanf(after, "%d", &ended)
		must(t, err)
		items := service.Frames("conversation.item.create")
		times = append(times, items[len(items)-1].At.Sub(time.UnixMilli(ended)))
	}
	times.print("tasks: finished to voice told")
}
