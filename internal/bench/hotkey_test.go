//go:build bench

package bench

import (
	"testing"
	"time"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/scripted"
)

// TestHotkeyToOpenMicrophone times the whole of `talk --start`, which returns once sound is arriving.
func TestHotkeyToOpenMicrophone(t *testing.T) {
	card, llm := testkit.NewSoundCard(t, cardRate), scripted.NewLLM(t, scripted.Say("Hello."))
	home := newHome(t, card.Env(), llm.Env(), []string{"QWEN_AUDIO_MIC_WARM_MS=0"})
	screen := testkit.StartTerminal(t, home.Command())
	screen.WaitFor(ready)
	var delays series
	for range trials(repeats) {
		screen.WaitFor("mic closed")
		pressed := time.Now()
		home.Run("talk", "--start", "--json")
		delays = append(delays, time.Since(pressed))
		screen.WaitFor("listening")
		home.Run("talk", "--cancel", "--json")
	}
	delays.print("hotkey to sound from a closed microphone")
}
