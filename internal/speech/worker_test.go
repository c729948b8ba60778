package speech_test

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"qwenaudio/internal/speech"
	"qwenaudio/internal/speech/onnx"
)

// generatedSpec loads in an instant.
func generatedSpec(t *testing.T) speech.Spec {
	t.Helper()
	spec := tinySpec(t)
	spec.Recognizer, spec.Voice, spec.CacheDir = senseVoice(t, ""), kokoro(t), t.TempDir()
	return spec
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

func TestABadModelIsNamed(t *testing.T) {
	card, err := os.ReadFile(tinySpec(t).Voice + ".json")
	must(t, err)
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{"junk.onnx": "<html>", "junk.onnx.json": string(card), "wrong.onnx.json": string(card), "config.json": `{"model_type":"llama"}`})
	junk, wrong := filepath.Join(dir, "junk.onnx"), filepath.Join(dir, "wrong.onnx")
	writeModel(t, wrong, nil, func(g *onnx.Graph) { g.Output("y", g.Op("Neg", g.Input("x", onnx.Float32))) })
	incomplete, shortVoices := senseVoice(t, "lfr_window_size"), kokoro(t)
	writeFiles(t, shortVoices, map[string]string{"voices.bin": "1234"})

	for name, c := range map[string]struct {
		change func(*speech.Spec)
		want   []string
	}{
		"missing recogniser": {func(s *speech.Spec) { s.Recognizer = dir + "/gone" }, []string{dir + "/gone", "no such file"}},
		"not a recogniser":   {func(s *speech.Spec) { s.Recognizer = dir }, []string{dir, "not Whisper"}},
		"fatal recogniser":   {func(s *speech.Spec) { s.Recognizer = incomplete }, []string{incomplete}},
		"corrupt voice":      {func(s *speech.Spec) { s.Voice = junk }, []string{junk, "damaged"}},
		"wrong voice":        {func(s *speech.Spec) { s.Voice = wrong }, []string{wrong}},
		"fatal voice":        {func(s *speech.Spec) { s.Voice = shortVoices }, []string{shortVoices}},
		"unknown speaker":    {func(s *speech.Spec) { s.Speaker = "nobody" }, []string{"nobody", "af_heart"}},
		"corrupt detector":   {func(s *speech.Spec) { s.VAD = junk }, []string{"detector " + junk}},
		"wrong detector":     {func(s *speech.Spec) { s.VAD = wrong }, []string{"detector " + wrong}},
		"no espeak data":     {func(s *speech.Spec) { s.EspeakData = dir }, []string{"espeak-ng"}},
		"no engine":          {func(s *speech.Spec) { s.LibDir = dir }, []string{"engine in " + dir, "models pull"}},
	} {
		t.Run(name, func(t *testing.T) {
			spec := generatedSpec(t)
			c.change(&spec)
			worker, err := speech.Start(t.Context(), spec, nil)
			if err == nil {
				defer worker.Close()
				err = worker.Ready(t.Context())
			}
			wantError(t, err, c.want...)
		})
	}
}

func TestAnotherEngineVersionIsRefused(t *testing.T) {
	spec := generatedSpec(t)
	spec.LibDir = t.TempDir()
	compile := exec.Command("cc", "-shared", "-fPIC", "-x", "c", "-o", onnx.LibraryPath(spec.LibDir, "sherpa-onnx-c-api"), "-")
	compile.Stdin = strings.NewReader(`const char *SherpaOnnxGetVersionStr(void) { return "2.0.3"; }`)
	must(t, compile.Run())
	_, err := speech.Start(t.Context(), spec, nil)
	wantError(t, err, "2.0.3", "1.13.8")
}

func TestADeadWorkerEndsTheTurn(t *testing.T) {
	worker := start(t, generatedSpec(t))
	must(t, worker.Ready(t.Context()))
	must(t, syscall.Kill(worker.PID(), syscall.SIGKILL))
	_, err := worker.Hear(t.Context(), make(chan []int16), speech.HearOptions{})
	wantError(t, err, "speech engine stopped", "killed")
	<-worker.Done()
}

func TestTheLogHoldsNoSpeech(t *testing.T) {
	var log bytes.Buffer
	worker, err := speech.Start(t.Context(), generatedSpec(t), &log)
	must(t, err)
	_, _, err = worker.Say(t.Context(), "龘 hunter")
	must(t, err)
	worker.Close()
	if got := log.String(); !strings.Contains(got, "sherpa-onnx") || strings.Contains(got, "龘") || strings.Contains(got, "hunter") {
		t.Errorf("want a complaint without the words, got:\n%s", got)
	}
	if _, _, err := worker.Say(t.Context(), "Hi"); !errors.Is(err, speech.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}

func TestPrepareFollowsItsSource(t *testing.T) {
	spec := generatedSpec(t)
	prepared := func() []string {
		var racers sync.WaitGroup
		for range 4 {
			racers.Go(func() {
				if err := speech.Prepare(spec); err != nil {
					t.Error(err)
				}
			})
		}
		racers.Wait()
		found, err := filepath.Glob(filepath.Join(spec.CacheDir, "*", "*", "speakers.txt"))
		if err != nil || len(found) != 1 {
			t.Fatalf("prepared %q: %v", found, err)
		}
		return found
	}
	first, again := prepared(), prepared()
	writeFiles(t, spec.Voice, map[string]string{"lexicon-zh.txt": "你 n i\n"})
	if changed := prepared(); first[0] != again[0] || first[0] == changed[0] {
		t.Errorf("prepared %s, then %s, and after a change %s", first, again, changed)
	}
}
