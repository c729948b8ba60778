//go:build bench

package bench

import (
	"cmp"
	"fmt"
	"math"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"qwenaudio/internal/speech"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/tiny"
)

const (
	cardRate = 48000
	// releaseDelay is how long after the last word the key goes up.
	releaseDelay = 200 * time.Millisecond
	// rest lets the machine settle between two measurements.
	rest = 500 * time.Millisecond

	ready     = "● ready"
	listening = "listening"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == speech.WorkerCommand {
		speech.ServeWorker()
	}
	fmt.Printf("machine: %s, %d cores, %s/%s\n", processor(), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
	testkit.Main(m)
}

func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	if match := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); match != nil {
		return string(match[1])
	}
	name, _ := exec.Command("sysctl", "-n", "machdep.cpu.brand_string").Output()
	return strings.TrimSpace(string(name))
}

// A series is the measurements of one figure.
type series []time.Duration

func (s series) percentile(p float64) time.Duration {
	return slices.Sorted(slices.Values(s))[int(math.Ceil(p*float64(len(s))))-1]
}

func (s series) print(name string) {
	report(name, "median %7.1f ms   p95 %7.1f ms   n=%d", milliseconds(median(s)), milliseconds(s.percentile(0.95)), len(s))
}

func median[T cmp.Ordered](values []T) T {
	return slices.Sorted(slices.Values(values))[(len(values)-1)/2]
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func report(name, format string, figures ...any) {
	fmt.Printf("%-46s %s\n", name, fmt.Sprintf(format, figures...))
}

func newHome(t *testing.T, settings ...[]string) *testkit.Home {
	models := []string{"QWEN_AUDIO_MODEL_DIR=" + tiny.Dir(t), "QWEN_AUDIO_LOCAL_MODELS=tiny"}
	return testkit.NewHome(t, append(models, slices.Concat(settings...)...)...)
}

// askAll puts each recorded question to ask, after one that warms the models up and is not counted.
func askAll[T any](t *testing.T, ask func(question []int16) T) (results []T) {
	ask(testkit.Speech(t, "question.wav"))
	files, err := os.ReadDir(testkit.Path("testdata", "questions"))
	must(t, err)
	for _, file := range files[:trials(len(files))] {
		time.Sleep(rest)
		results = append(results, ask(testkit.Speech(t, filepath.Join("questions", file.Name()))))
	}
	return results
}

// trials is n, or under -short just enough to show that a measurement works.
func trials(n int) int {
	if testing.Short() {
		return 2
	}
	return n
}

func column[T any](results []T, field func(T) time.Duration) (s series) {
	for _, result := range results {
		s = append(s, field(result))
	}
	return s
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
