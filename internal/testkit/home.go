package testkit

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

var build struct {
	dir  string
	once sync.Once
	err  error
}

// Main runs the tests of a package that uses the real binary, and then removes it. Call it from TestMain.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "qwenaudio-test")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	build.dir = dir
	m.Run()
}

// Binary builds the program on first use, and returns its path.
func Binary(tb testing.TB) string {
	tb.Helper()
	if build.dir == "" {
		tb.Fatal("TestMain must call testkit.Main")
	}
	path := filepath.Join(build.dir, "qwenaudio")
	build.once.Do(func() {
		noteSources()
		cmd := exec.Command("go", "build", "-o", path, ".")
		cmd.Dir = Path()
		if out, err := cmd.CombinedOutput(); err != nil {
			build.err = fmt.Errorf("go build: %w\n%s", err, out)
		}
	})
	must(tb, build.err)
	return path
}

// noteSources lists the checkout's folders. `go test` takes what a test has
// read as its inputs, and would otherwise reuse a result after the program changed.
func noteSources() {
	_ = filepath.WalkDir(Path(), func(_ string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		return nil
	})
}

// A Home is a new user's account: it has none of the developer's settings, keys or files.
type Home struct {
	Dir string

	tb  testing.TB
	env []string
}

// NewHome makes a home with these "KEY=value" settings. Its gateway is stopped when the test ends.
func NewHome(tb testing.TB, env ...string) *Home {
	tb.Helper()
	Binary(tb)
	h := &Home{tb: tb, Dir: shortTempDir(tb)}
	h.env = append([]string{
		"PATH=" + os.Getenv("PATH"), "LANG=en_US.UTF-8", "HOME=" + h.Dir,
		"XDG_RUNTIME_DIR=" + h.Dir, "TMPDIR=" + h.Dir, "QWAUDIO_CONFIG_DIR=" + filepath.Join(h.Dir, "data"),
		// By default these two would reach real services.
		"QWEN_AUDIO_WEB_SEARCH_PROVIDER=none", "QWEN_AUDIO_MEMORY_AUTO=off",
	}, env...)
	tb.Cleanup(h.StopGateway)
	return h
}

// Command prepares a run of the program.
func (h *Home) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(Binary(h.tb), args...)
	cmd.Env, cmd.Dir = slices.Clone(h.env), h.Dir
	return cmd
}

// Run runs the program to a successful end, and returns its standard output.
func (h *Home) Run(args ...string) string {
	h.tb.Helper()
	cmd := h.Command(args...)
	cmd.Stderr = h.tb.Output()
	out, err := cmd.Output()
	if err != nil {
		h.tb.Fatalf("qwenaudio %v: %v\n%s", args, err, out)
	}
	return string(out)
}

// StopGateway stops the home's gateway, if one is running.
func (h *Home) StopGateway() { _ = h.Command("gateway", "stop").Run() }
