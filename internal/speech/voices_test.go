//go:build bench

package speech_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"qwenaudio/audio"
	"qwenaudio/internal/models"
	"qwenaudio/internal/speech"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/tiny"
)

// synthesized is each text as one of Piper's voices says it.
func synthesized(t *testing.T, voice string, texts []string) (clips []clip) {
	t.Helper()
	store := models.Open(models.Options{Dir: tiny.Dir(t), HubEndpoint: os.Getenv("HF_ENDPOINT")})
	pulled, err := store.Pull(t.Context(), models.Choice{Set: "tiny", Voice: voice}, models.PullOptions{Aside: true})
	must(t, err)
	worker := start(t, pulled.Kit.Speech)
	defer worker.Close()
	for _, text := range texts {
		pcm, rate, err := worker.Say(t.Context(), text)
		must(t, err)
		clips = append(clips, clip{text, audio.Resample(pcm, rate, speech.SampleRate)})
	}
	return clips
}

// An alignedClip knows the sample at which each of its words ends.
type alignedClip struct {
	clip
	ends []int
}

// align finds the words with PocketSphinx, and leaves out the clips in which it cannot.
func align(t *testing.T, clips []clip) (aligned []alignedClip) {
	t.Helper()
	var list strings.Builder
	dir := t.TempDir()
	for i, c := range clips {
		must(t, os.WriteFile(filepath.Join(dir, strconv.Itoa(i)), audio.Bytes(c.pcm), 0o600))
		fmt.Fprintln(&list, i, strings.Join(spelled(c.text), " "))
	}
	cmd := exec.Command("python3", testkit.Path("internal", "speech", "testdata", "align.py"))
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(list.String()), os.Stderr
	cmd.Env = append(os.Environ(), "PYTHONPATH="+testkit.Wheel(t, "pocketsphinx==5.1.1"))
	output, err := cmd.Output()
	must(t, err)
	for i, line := range strings.Split(string(output), "\n") {
		var ends []int
		for field := range strings.FieldsSeq(line) {
			end, err := strconv.Atoi(field)
			must(t, err)
			ends = append(ends, end)
		}
		if ends != nil {
			aligned = append(aligned, alignedClip{clips[i], ends})
		}
	}
	return aligned
}
