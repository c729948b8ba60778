//go:build bench

package speech_test

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"qwenaudio/internal/speech/onnx"
	"qwenaudio/internal/speech/whisper"
)

type clip struct {
	text string
	pcm  []int16
}

// TestWordErrors compares Hear with the same weights given each whole recording and Whisper's full window.
func TestWordErrors(t *testing.T) {
	spec, converted := tinySpec(t), t.TempDir()
	must(t, onnx.LoadRuntime(spec.LibDir))
	must(t, whisper.Convert(spec.Recognizer, converted))
	baseline, err := whisper.Load(converted, spec.Language, runtime.GOMAXPROCS(0))
	must(t, err)

	clips := append(telephonePrompts(t), readings(t)...)
	var total, hearErrors, fullErrors int
	for _, c := range clips {
		samples := make([]float32, len(c.pcm))
		for i, sample := range c.pcm {
			samples[i] = float32(sample) / (1 << 15)
		}
		full, err := baseline.TranscribeFull(t.Context(), samples)
		must(t, err)
		heard, want := hear(t, tinyWorker(t), c.pcm), spelled(c.text)
		ours, theirs := editDistance(spelled(heard), want), editDistance(spelled(full), want)
		if ours != theirs {
			t.Logf("%+d  said %q, Hear %q, full window %q", ours-theirs, c.text, heard, full)
		}
		total, hearErrors, fullErrors = total+len(want), hearErrors+ours, fullErrors+theirs
	}
	fmt.Printf("word errors on %d recordings, %d words: Hear %.1f%% (%d), full window %.1f%% (%d)\n", len(clips), total,
		100*float64(hearErrors)/float64(total), hearErrors, 100*float64(fullErrors)/float64(total), fullErrors)
	if hearErrors > fullErrors {
		t.Error("Hear makes more errors than the full window")
	}
}

// telephonePrompts are the half of Debian's asterisk-core-sounds-en whose names
// have an odd checksum. The window and the gate were tuned on the other half.
func telephonePrompts(t *testing.T) (clips []clip) {
	t.Helper()
	file, err := os.Open("/usr/share/doc/asterisk-core-sounds-en/core-sounds-en.txt.gz")
	must(t, err)
	defer file.Close()
	texts, err := gzip.NewReader(file)
	must(t, err)
	for lines := bufio.NewScanner(texts); lines.Scan(); {
		name, text, _ := strings.Cut(lines.Text(), ": ")
		path := "/usr/share/asterisk/sounds/en_US_f_Allison/" + name + ".g722"
		// Brackets and signs mark a text that is not word for word.
		if _, err := os.Stat(path); err != nil || crc32.ChecksumIEEE([]byte(name))%2 == 0 || strings.ContainsAny(text, "[(<*#") {
			continue
		}
		if pcm := record(t, "ffmpeg", "-f", "g722", "-i", path, "-f", "s16le", "-"); len(pcm) < 30*second {
			clips = append(clips, clip{text, pcm})
		}
	}
	return clips
}

// Recordings of people, from Debian's pocketsphinx-testdata.
const sphinxData = "/usr/share/pocketsphinx/test/data"

func person(t *testing.T, name string) []int16 {
	t.Helper()
	return record(t, "sox", filepath.Join(sphinxData, name+".wav"), "-t", "raw", "-")
}

// readings are by other speakers, and were not tuned on at all.
func readings(t *testing.T) (clips []clip) {
	t.Helper()
	for _, list := range []string{"librivox/transcription", "cards/cards.transcription"} {
		content, err := os.ReadFile(filepath.Join(sphinxData, list))
		must(t, err)
		for _, line := range regexp.MustCompile(`<s>(.*)</s> \((.*)\)`).FindAllStringSubmatch(string(content), -1) {
			clips = append(clips, clip{line[1], person(t, filepath.Join(filepath.Dir(list), line[2]))})
		}
	}
	return clips
}

// spelled is the words of text, with small numbers written out, as the references have both forms.
func spelled(text string) []string {
	names := strings.Fields("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty")
	result := words(text)
	for i, word := range result {
		for number, name := range names {
			if word == fmt.Sprint(number) {
				result[i] = name
			}
		}
	}
	return result
}

func editDistance(a, b []string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
