package audio_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"qwenaudio/audio"
)

const headerSize = 44

func wav(tb testing.TB, pcm []int16) []byte {
	var file bytes.Buffer
	if err := audio.WriteWAV(&file, pcm, rate); err != nil {
		tb.Fatal(err)
	}
	return file.Bytes()
}

// sox rewrites our own WAV file, so that each side checks the other.
func sox(t *testing.T, pcm []int16, options string) []byte {
	path := filepath.Join(t.TempDir(), "out.wav")
	cmd := exec.Command("sox", slices.Concat([]string{"-D", "-t", "wav", "-"}, strings.Fields(options), []string{path})...)
	cmd.Stdin = bytes.NewReader(wav(t, pcm))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("sox %s: %v\n%s", options, err, out)
	}
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func patched(file []byte, offset int, with string) []byte {
	file = slices.Clone(file)
	copy(file[offset:], with)
	return file
}

func TestReadsEveryOrdinaryEncoding(t *testing.T) {
	tone := sine(440, rate)
	for options, tolerance := range map[string]float64{
		"-b 8 -r 11025": 300, "-b 16 -c 2 -r 44100": 10, "-b 24 -r 96000": 10, "-b 32 -c 6 -r 48000": 10,
		"-e float -b 32 -c 2": 1, "-e float -b 64": 1, "-e a-law -r 8000": 800, "-e mu-law -r 8000": 800,
	} {
		got, err := audio.ReadWAV(bytes.NewReader(sox(t, tone, options)), rate, time.Minute)
		if err != nil {
			t.Errorf("%s: %v", options, err)
		} else if worst := worstError(got, tone); worst > tolerance {
			t.Errorf("%s is off by %v in 20000", options, worst)
		}
	}
}

func TestReadsUntidyFiles(t *testing.T) {
	tone := sine(440, rate)
	file, oddChunk := wav(t, tone), []byte("LIST\x03\x00\x00\x00abc\x00")
	for name, untidy := range map[string][]byte{
		"an odd chunk first":  slices.Concat(file[:12], oddChunk, file[12:]),
		"a chunk after":       slices.Concat(file, oddChunk),
		"a length of zero":    patched(file, headerSize-4, "\x00\x00\x00\x00"),
		"an endless length":   patched(file, headerSize-4, "\xff\xff\xff\xff"),
		"cut off in a sample": append(patched(file, headerSize-4, "\x00\x00\x00\x10"), 7),
	} {
		if got, err := audio.ReadWAV(bytes.NewReader(untidy), rate, time.Minute); !slices.Equal(got, tone) {
			t.Errorf("%s: got %d samples of %d, %v", name, len(got), len(tone), err)
		}
	}
}

func TestRefusalNamesTheCause(t *testing.T) {
	tone := sine(440, rate)
	file := wav(t, tone)
	for cause, bad := range map[string][]byte{
		"ADPCM":       sox(t, tone, "-e ima-adpcm"),
		"GSM":         sox(t, tone, "-e gsm -r 8000"),
		"FLAC":        sox(t, tone, "-t flac"),
		"is MP3":      []byte("ID3\x04\x00\x00\x00\x00\x00\x00\x00\x00"),
		"holds MP3":   patched(file, 20, "\x55"),
		"not WAV":     []byte("hello"),
		"empty":       nil,
		"ends before": file[:30],
		"0 channels":  patched(file, 22, "\x00"),
		"at 0 Hz":     patched(file, 24, "\x00\x00"),
		"what format": patched(file, 12, "junk"),
	} {
		if _, err := audio.ReadWAV(bytes.NewReader(bad), rate, time.Minute); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with %q", err, cause)
		}
	}
}

func TestEndlessRecordingIsRefused(t *testing.T) {
	endless := io.MultiReader(bytes.NewReader(wav(t, nil)), rand.Reader)
	if _, err := audio.ReadWAV(endless, rate, time.Minute); !errors.Is(err, audio.ErrTooLong) {
		t.Errorf("got %v, want ErrTooLong", err)
	}
}

func FuzzReadWAV(f *testing.F) {
	f.Add(wav(f, sine(440, 200)))
	f.Fuzz(func(t *testing.T, file []byte) {
		if pcm, _ := audio.ReadWAV(bytes.NewReader(file), rate, time.Second); len(pcm) > rate {
			t.Errorf("%d samples are past the limit", len(pcm))
		}
	})
}
