package logging_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"qwenaudio/internal/logging"
	"qwenaudio/internal/safefile"
)

func expectNumbers(t *testing.T, lines []logging.Line, err error, from, to int) {
	t.Helper()
	var got, want []int
	for _, line := range lines {
		got = append(got, int(gjson.GetBytes(line.JSON, "n").Int()))
	}
	for n := from; n < to; n++ {
		want = append(want, n)
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %d up to %d", got, err, from, to)
	}
}

func TestLogsAreMergedAndFollowedAcrossRotations(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		options, next := logging.Options{Dir: filepath.Join(t.TempDir(), "logs"), MaxBytes: 1024, MaxFiles: 20}, 0
		write := func(count int, components ...string) {
			for range count {
				time.Sleep(time.Millisecond)
				logging.New(components[next%len(components)], options).Info("step", "n", next)
				next++
			}
		}
		_, early, _ := logging.Tail(options.Dir, 10)
		defer early.Close()
		write(60, "gateway", "tui")
		lines, reader, err := logging.Tail(options.Dir, 45)
		defer reader.Close()
		expectNumbers(t, lines, err, 15, 60)
		write(90, "gateway", "tui", "cli")
		lines, err = reader.More()
		expectNumbers(t, lines, err, 60, 150)
		lines, err = reader.More()
		expectNumbers(t, lines, err, 0, 0)
		lines, err = early.More()
		expectNumbers(t, lines, err, 0, 150)
	})
}

func TestALongLogWithTornLinesIsReadFromItsEnd(t *testing.T) {
	var log strings.Builder
	for n := range 3000 {
		fmt.Fprintf(&log, "{\"time\":\"2027-01-01T00:00:00Z\",\"n\":%d}\n{\"torn\n", n)
	}
	path := filepath.Join(t.TempDir(), "gateway.log")
	if err := os.WriteFile(path, []byte(log.String()+`{"time":"2027-01-01T00:00:00Z",`), 0o600); err != nil {
		t.Fatal(err)
	}
	lines, reader, err := logging.Tail(filepath.Dir(path), 2900)
	defer reader.Close()
	expectNumbers(t, lines, err, 100, 3000)
	_, _ = safefile.Append(path, []byte("\"n\":3000}\n"))
	lines, err = reader.More()
	expectNumbers(t, lines, err, 3000, 3001)
}
