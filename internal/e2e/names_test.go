package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/speech"
	"qwenaudio/internal/testkit/scripted"
)

func TestANameInMemoryIsSpelledItsWay(t *testing.T) {
	wav, err := exec.Command("espeak-ng", "-v", "en-us", "-s", "150", "--stdout", "I had lunch with Catherine today.").Output()
	if err != nil {
		t.Fatal(err)
	}
	said, err := audio.ReadWAV(bytes.NewReader(wav), speech.SampleRate, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	facts := filepath.Join(t.TempDir(), "MEMORY.md")
	home := newHome(t, scripted.NewLLM(t, scripted.Say("Good."), scripted.Say("Good.")).Env(), []string{"QWEN_AUDIO_AGENT_MEMORY_PATH=" + facts})
	if heard := recognise(t, home, said, speech.SampleRate); strings.Contains(heard, "kathryn") {
		t.Fatalf("heard %q before the name was known", heard)
	}
	if err := os.WriteFile(facts, []byte("- My sister is Kathryn.\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if heard := recognise(t, home, said, speech.SampleRate); !strings.Contains(heard, "kathryn") {
		t.Errorf("heard %q", heard)
	}
}
