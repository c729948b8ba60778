package eval

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"qwenaudio/audio"
	"qwenaudio/internal/models"
	"qwenaudio/internal/safefile"
	"qwenaudio/internal/speech"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/tiny"
)

const castSize = 4

// A cast is the voices of one synthesiser. Some are much clearer than others, so they take turns.
type cast struct {
	name   string
	voices [castSize]string
	// say writes a clip of each text to the path that is its key.
	say func(t *testing.T, voice string, texts map[string]string)
}

var (
	piper  = cast{"Piper", [...]string{"en_US-john-medium", "en_US-norman-medium", "en_US-kristin-medium", "en_US-bryce-medium"}, sayWithPiper}
	kokoro = cast{"Kokoro", [...]string{"am_michael", "bm_george", "af_heart", "bf_emma"}, sayWithKokoro}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startWorker runs `tiny`, with the parts that choice swaps.
func startWorker(t *testing.T, choice models.Choice) *speech.Worker {
	choice.Set = "tiny"
	store := models.Open(models.Options{Dir: tiny.Dir(t), HubEndpoint: os.Getenv("HF_ENDPOINT")})
	pulled, err := store.Pull(t.Context(), choice, models.PullOptions{Aside: true})
	must(t, err)
	worker, err := speech.Start(t.Context(), pulled.Kit.Speech, io.Discard)
	must(t, err)
	return worker
}

// recordings are the texts, said once for each take.
func (c cast) recordings(t *testing.T, texts []string) (all [][]int16) {
	all = make([][]int16, *takes*len(texts))
	for turn, voice := range c.voices {
		var places []int
		var lines []string
		for i := range all {
			if take, line := i/len(texts), i%len(texts); (take+line)%castSize == turn {
				places, lines = append(places, i), append(lines, texts[line])
			}
		}
		for i, clip := range c.clips(t, voice, lines) {
			all[places[i]] = clip
		}
	}
	return all
}

// clips has a voice say each text. A voice never says a thing twice alike, so the clips
// are kept: two runs then differ only by what was changed between them.
func (c cast) clips(t *testing.T, voice string, texts []string) (said [][]int16) {
	cache, err := os.UserCacheDir()
	must(t, err)
	dir := filepath.Join(cache, "qwaudio-test", "clips", voice)
	must(t, os.MkdirAll(dir, safefile.DirMode))
	var paths []string
	missing := map[string]string{}
	for _, text := range texts {
		path := filepath.Join(dir, fmt.Sprintf("%x.pcm", sha256.Sum256([]byte(text))))
		if _, err := os.Stat(path); err != nil {
			missing[path] = text + "."
		}
		paths = append(paths, path)
	}
	if len(missing) > 0 {
		c.say(t, voice, missing)
	}
	for _, path := range paths {
		clip, err := os.ReadFile(path)
		must(t, err)
		said = append(said, audio.Samples(clip))
	}
	return said
}

func sayWithPiper(t *testing.T, voice string, texts map[string]string) {
	worker := startWorker(t, models.Choice{Voice: voice})
	defer worker.Close()
	for path, text := range texts {
		pcm, rate, err := worker.Say(t.Context(), text)
		must(t, err)
		must(t, safefile.Replace(path, audio.Bytes(audio.Resample(pcm, rate, speech.SampleRate))))
	}
}

func sayWithKokoro(t *testing.T, voice string, texts map[string]string) {
	var lines bytes.Buffer
	for path, text := range texts {
		fmt.Fprintf(&lines, "%s\t%s\n", path, text)
	}
	script := exec.CommandContext(t.Context(), testkit.Path("scripts", "kokoro"), voice)
	script.Stdin, script.Stderr = &lines, t.Output()
	must(t, script.Run())
}

// recognised is what the recogniser makes of each clip.
func recognised(t *testing.T, clips [][]int16, names ...string) (texts []string) {
	worker := startWorker(t, models.Choice{Recognizer: os.Getenv("QWEN_AUDIO_LOCAL_ASR_MODEL")})
	defer worker.Close()
	silence := make([]int16, speech.SampleRate/4)
	for _, clip := range clips {
		recording := make(chan []int16, 1)
		recording <- slices.Concat(silence, clip, silence)
		close(recording)
		text, err := worker.Hear(t.Context(), recording, speech.HearOptions{Names: names})
		must(t, err)
		texts = append(texts, text)
	}
	return texts
}
