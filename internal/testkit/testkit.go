// Package testkit lets tests use the product as a user does: the real binary,
// in a real terminal, on a virtual sound card. What it needs and cannot find fails the test.
package testkit

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"qwenaudio/audio"
)

const (
	// Patience is how long any wait lasts before the test fails. It allows for loading models on a busy machine.
	Patience = 90 * time.Second
	// SpeechRate is the sample rate of the recordings in testdata.
	SpeechRate = 16000

	pollEvery = 5 * time.Millisecond
	stopGrace = 2 * time.Second
)

// Eventually waits until condition holds.
func Eventually(tb testing.TB, what string, condition func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(Patience); !condition(); time.Sleep(pollEvery) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Path turns a path from the top of the checkout into an absolute one.
func Path(elements ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", filepath.Join(elements...))
}

// Speech reads a recording in testdata, such as "question.wav", at SpeechRate.
func Speech(tb testing.TB, name string) []int16 {
	tb.Helper()
	file, err := os.Open(Path("testdata", name))
	must(tb, err)
	defer file.Close()
	pcm, err := audio.ReadWAV(file, SpeechRate, time.Minute)
	must(tb, err)
	return pcm
}

// shortTempDir is for sockets, whose paths may not be as long as those of tb.TempDir.
func shortTempDir(tb testing.TB) string {
	tb.Helper()
	dir, err := os.MkdirTemp("", "qw")
	must(tb, err)
	tb.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
