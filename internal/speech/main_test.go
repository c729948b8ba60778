package speech_test

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"qwenaudio/audio"
	"qwenaudio/internal/speech"
	"qwenaudio/internal/testkit/tiny"
)

const second = speech.SampleRate

// shared is one worker on the real models, for the tests that leave it well.
var shared struct {
	once   sync.Once
	worker *speech.Worker
	err    error
}

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == speech.WorkerCommand {
		speech.ServeWorker()
	}
	m.Run()
	if shared.worker != nil {
		shared.worker.Close()
	}
}

func tinySpec(t *testing.T) speech.Spec {
	t.Helper()
	spec := tiny.Kit(t).Speech
	spec.VAD, spec.Language = "", "en"
	return spec
}

func tinyWorker(t *testing.T) *speech.Worker {
	t.Helper()
	spec := tinySpec(t)
	shared.once.Do(func() { shared.worker, shared.err = speech.Start(context.Background(), spec, os.Stderr) })
	must(t, shared.err)
	return shared.worker
}

func start(t *testing.T, spec speech.Spec) *speech.Worker {
	t.Helper()
	worker, err := speech.Start(t.Context(), spec, nil)
	must(t, err)
	t.Cleanup(worker.Close)
	return worker
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// file delivers all of a recording at once.
func file(pcm ...[]int16) <-chan []int16 {
	chunks := make(chan []int16, 1)
	chunks <- slices.Concat(pcm...)
	close(chunks)
	return chunks
}

func hear(t *testing.T, worker *speech.Worker, pcm ...[]int16) string {
	t.Helper()
	text, err := worker.Hear(t.Context(), file(pcm...), speech.HearOptions{})
	must(t, err)
	return text
}

func silence(seconds float64) []int16 { return make([]int16, int(seconds*second)) }

// record returns what a command writes as 16 kHz samples.
func record(t *testing.T, name string, args ...string) []int16 {
	t.Helper()
	var complaints bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Stderr = &complaints
	raw, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", name, err, &complaints)
	}
	return audio.Samples(raw)
}

// synth makes a sound with SoX, the same each time.
func synth(t *testing.T, effects string) []int16 {
	t.Helper()
	return record(t, "sox", strings.Fields("-R -r 16000 -n -c 1 -b 16 -e signed -t raw - synth "+effects)...)
}

func mix(a, b []int16, gain float64) []int16 {
	mixed := make([]int16, len(a))
	for i := range mixed {
		mixed[i] = int16(gain*float64(a[i])) + b[i%len(b)]
	}
	return mixed
}

var wordPattern = regexp.MustCompile(`[a-z]+('[a-z]+)?|[0-9]+`)

func words(text string) []string { return wordPattern.FindAllString(strings.ToLower(text), -1) }

func wantWords(t *testing.T, got, want string) {
	t.Helper()
	if !slices.Equal(words(got), words(want)) {
		t.Errorf("heard %q, want %q", got, want)
	}
}
