package engines

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/klauspost/compress/zstd"

	"qwenaudio/internal/models/machine"
)

var linux = machine.Machine{OS: "linux", Arch: "amd64"}

type unwatched struct{}

func (unwatched) Expect(int64)   {}
func (unwatched) Found(int64)    {}
func (unwatched) Received(int64) {}

// installer gets its releases from a stand-in for GitHub, which lists archives in every release.
func installer(t *testing.T, archives map[string][]byte) Installer {
	t.Helper()
	github := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if content, ok := archives[path.Base(r.URL.Path)]; ok {
			_, _ = w.Write(content)
			return
		}
		var assets []asset
		for name, content := range archives {
			assets = append(assets, asset{name, "http://" + r.Host + "/" + name, int64(len(content)), fmt.Sprintf("sha256:%x", sha256.Sum256(content))})
		}
		_ = json.NewEncoder(w).Encode(map[string][]asset{"assets": assets})
	}))
	t.Cleanup(github.Close)
	return Installer{Work: filepath.Join(t.TempDir(), "my [odd, place"), Meter: unwatched{}, releases: github.URL}
}

// archive packs empty programs, and links written as "name -> target".
func archive(t *testing.T, extension string, entries ...string) []byte {
	t.Helper()
	var packed bytes.Buffer
	var compressor io.WriteCloser = gzip.NewWriter(&packed)
	if extension == ".zst" {
		compressor, _ = zstd.NewWriter(&packed)
	}
	files := tar.NewWriter(compressor)
	for _, entry := range entries {
		header := &tar.Header{Name: entry, Mode: 0o755}
		if name, target, isLink := strings.Cut(entry, " -> "); isLink {
			header = &tar.Header{Name: name, Linkname: target, Typeflag: tar.TypeSymlink}
		}
		if err := files.WriteHeader(header); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(files.Close(), compressor.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

// onlyTools leaves just these shell scripts on the PATH.
func onlyTools(t *testing.T, scripts map[string]string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, body := range scripts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\nPATH=/usr/bin:/bin\n"+body+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	return dir
}

// ours ignores any copy that this machine has.
func ours(e Engine) Engine {
	e.system = nil
	return e
}

func TestEachPackageManagerInstallsAndLeavesHomeAlone(t *testing.T) {
	cpuOnly := machine.This()
	cpuOnly.GPU = machine.NoGPU
	for _, test := range []struct {
		engine Engine
		route  int
		beside string
	}{
		{Sherpa(t.TempDir(), cpuOnly), 0, "libonnxruntime*"},
		{Sherpa(t.TempDir(), cpuOnly), 1, "libonnxruntime*"},
		{Espeak(t.TempDir()), 0, "en_dict"},
		{Espeak(t.TempDir()), 1, "en_dict"},
		{Ollama(t.TempDir(), cpuOnly), 0, "lib"},
	} {
		e := ours(test.engine)
		e.routes = e.routes[test.route:][:1]
		t.Run(e.routes[0].name, func(t *testing.T) {
			if _, err := e.routes[0].findTool(); err != nil {
				t.Skip(err)
			}
			home := t.TempDir()
			t.Setenv("HOME", home)
			t.Setenv("RUSTUP_HOME", t.TempDir()) // pip asks rustc for its version
			i := installer(t, nil)
			if _, err := i.Install(t.Context(), e); err != nil {
				t.Fatal(err)
			}
			if beside, _ := filepath.Glob(filepath.Join(e.dir, test.beside)); e.Path() == "" || beside == nil {
				t.Errorf("%s lacks %s or %s", e.dir, e.marker, test.beside)
			}
			for _, dir := range []string{home, i.Work} {
				if left, _ := os.ReadDir(dir); len(left) > 0 {
					t.Errorf("it left %v in %s", left, dir)
				}
			}
		})
	}
}

func TestWithNoPackageManagerTheReleaseServes(t *testing.T) {
	onlyTools(t, nil)
	i := installer(t, map[string][]byte{
		"ollama-linux-amd64.tar.zst":      archive(t, ".zst", "./bin/ollama", "./lib/ollama/libggml.so.0", "./lib/ollama/libggml.so -> libggml.so.0"),
		"ollama-linux-amd64-rocm.tar.zst": archive(t, ".zst", "lib/ollama/rocm/libggml-hip.so"),
		"ollama-darwin.tgz":               archive(t, ".tgz", "ollama", "libggml.dylib"),
	})
	for beside, m := range map[string]machine.Machine{
		"lib/ollama/libggml.so":          linux,
		"lib/ollama/rocm/libggml-hip.so": {OS: "linux", Arch: "amd64", GPU: machine.AMD},
		"bin/libggml.dylib":              {OS: "darwin", Arch: "arm64", GPU: machine.Apple},
	} {
		e := ours(Ollama(t.TempDir(), m))
		if note, err := i.Install(t.Context(), e); err != nil || note != "" {
			t.Fatalf("%+v: %q, %v", m, note, err)
		}
		_, notProgram := exec.LookPath(e.Path())
		if _, absent := os.Stat(filepath.Join(e.dir, beside)); notProgram != nil || absent != nil {
			t.Errorf("%+v: %v, %v", m, notProgram, absent)
		}
	}
}

func TestAGPUBuildIsTriedFirstAndItsLackIsTold(t *testing.T) {
	onlyTools(t, map[string]string{"conda": `echo "$8"; case $8 in *cuda*) exit 1;; esac; mkdir -p "$4/bin"; touch "$4/bin/ollama"`})
	var asked bytes.Buffer
	i := installer(t, nil)
	i.Log = &asked
	note, err := i.Install(t.Context(), ours(Ollama(t.TempDir(), machine.Machine{OS: "linux", Arch: "amd64", GPU: machine.NVIDIA})))
	if err != nil || !strings.Contains(note, "runs on the CPU") || asked.String() != "ollama=0.24.0=cuda*\nollama=0.24.0=cpu*\n" {
		t.Errorf("it asked for %q, and ended with %q, %v", &asked, note, err)
	}
}

func TestFailureTellsOfEveryRoute(t *testing.T) {
	onlyTools(t, map[string]string{"npm": "echo 'npm error 404 Not Found' >&2; exit 1"})
	e := Sherpa(t.TempDir(), linux)
	_, err := installer(t, nil).Install(t.Context(), e)
	want := `every way to install it failed:
  npm sherpa-onnx-linux-x64@1.13.8: npm error 404 Not Found (exit status 1)
  pip sherpa-onnx-core==1.13.8: this machine has no pip3 or pip
  release v1.13.8 of k2-fsa/sherpa-onnx: it has no sherpa-onnx-v1.13.8-linux-x64-shared-lib.tar.bz2`
	if err == nil || err.Error() != want || e.Path() != "" {
		t.Errorf("got %v\nwant %s", err, want)
	}
}

func TestAFullDiskEndsTheSearch(t *testing.T) {
	onlyTools(t, map[string]string{"pip": "echo 'OSError: No space left on device'; exit 1"})
	if _, err := installer(t, nil).Install(t.Context(), Sherpa(t.TempDir(), linux)); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v", err)
	}
}

func TestBrewRunsOnlyWhenAllowed(t *testing.T) {
	tools := onlyTools(t, map[string]string{"brew": `cp "$0" "$(dirname "$0")/$2"`})
	e := Ollama(t.TempDir(), linux)
	if e.Path() != "" {
		t.Skip("this machine has the Ollama app")
	}
	for _, allowed := range []bool{false, true} {
		i, question := installer(t, nil), ""
		i.Confirm = func(asked string) bool { question = asked; return allowed }
		_, err := i.Install(t.Context(), e)
		if !strings.Contains(question, "brew install ollama") || (err == nil) != allowed || (e.Path() == filepath.Join(tools, "ollama")) != allowed {
			t.Errorf("answering %v to %q gave %q, %v", allowed, question, e.Path(), err)
		}
	}
}

func TestAnArchiveStaysInItsFolder(t *testing.T) {
	outside := t.TempDir()
	for _, entries := range [][]string{
		{"../escaped"},
		{filepath.Join(outside, "escaped")},
		{"link -> " + outside, "link/escaped"},
		{"link -> ..", "link/escaped"},
		{"here -> .", "here/up -> ..", "up/escaped"},
	} {
		packed := filepath.Join(t.TempDir(), "engine.tgz")
		if err := os.WriteFile(packed, archive(t, ".tgz", entries...), 0o600); err != nil {
			t.Fatal(err)
		}
		err := unpack(t.Context(), packed, filepath.Join(outside, "engine"))
		if _, absent := os.Stat(filepath.Join(outside, "escaped")); err == nil || absent == nil {
			t.Errorf("%q was unpacked: %v", entries, err)
		}
	}
}
