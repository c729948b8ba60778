package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/tiny"
)

// What the state line shows.
const (
	ready     = "● ready"
	listening = "listening"
	speaking  = "speaking"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func newHome(t *testing.T, settings ...[]string) *testkit.Home {
	models := []string{"QWEN_AUDIO_MODEL_DIR=" + tiny.Dir(t), "QWEN_AUDIO_LOCAL_MODELS=tiny"}
	return testkit.NewHome(t, append(models, slices.Concat(settings...)...)...)
}

// wantSpoken waits for the answer that begins after from to end, and checks that it holds one of the
// words: the voice never says a thing the same way twice, so any one may be misheard. It returns all that was heard.
func wantSpoken(t *testing.T, home *testkit.Home, screen *testkit.Terminal, speaker *testkit.Tape, from int, words ...string) string {
	t.Helper()
	start := speaker.WaitForSound(from)
	screen.WaitFor(ready)
	speaker.WaitForQuiet(start, 300*time.Millisecond)
	heard := recognise(t, home, speaker.Since(max(from, start-speaker.Rate/4)), speaker.Rate)
	t.Logf("the speaker said %q", heard)
	if !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(heard, word) }) {
		t.Errorf("the speaker said none of %q", words)
	}
	return heard
}

func recognise(t *testing.T, home *testkit.Home, pcm []int16, rate int) string {
	t.Helper()
	var wav bytes.Buffer
	if err := audio.WriteWAV(&wav, pcm, rate); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "speaker.wav")
	if err := os.WriteFile(path, wav.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	ask := home.Command("ask", "--audio", path, "--json")
	ask.Env = append(ask.Env, "QWEN_AUDIO_LOCAL_FIRST_STAGE=never") // what the speaker said is no request
	ask.Stderr = t.Output()
	printed, err := ask.StdoutPipe()
	if err = errors.Join(err, ask.Start()); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = ask.Process.Kill(), ask.Wait() }() // the answer could be long
	for events := json.NewDecoder(printed); events.More(); {
		var event api.Event
		if err := events.Decode(&event); err != nil {
			t.Fatal(err)
		}
		if event.Type == api.TranscriptFinal && event.Role == api.User {
			return strings.ToLower(event.Content)
		}
	}
	t.Fatal("ask printed no transcript")
	return ""
}

func wantNoNativeOutput(t *testing.T, screen *testkit.Terminal) {
	t.Helper()
	for _, noise := range []string{"ALSA lib", "jack server", "JackShm", "Expression '", "onnxruntime"} {
		if strings.Contains(screen.Output(), noise) {
			t.Errorf("%q was written to the terminal", noise)
		}
	}
}
