package cli_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gofrs/flock"
	"github.com/google/go-cmp/cmp"

	"qwenaudio/internal/testkit"
)

func plantFiles(t *testing.T, dir string, names ...string) {
	t.Helper()
	for _, name := range names {
		path := filepath.Join(dir, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		if err := os.WriteFile(path, []byte("{}"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// leavesOf are the files and empty folders under dir.
func leavesOf(dir string) (leaves []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		if entries, _ := os.ReadDir(filepath.Join(dir, name)); len(entries) == 0 && name != "." {
			leaves = append(leaves, name)
		}
		return nil
	})
	slices.Sort(leaves)
	return leaves
}

var pulledFiles = []string{
	"parts/whisper-base-86a6ac54/qwenaudio.json", "parts/whisper-base-86a6ac54/model.safetensors",
	"converted/whisper-base-86a6ac54-946a8c7f149f/4fc35e9b12cc/encoder.onnx", "converted/.lock",
	"downloads/minilm-831cca36/" + strings.Repeat("a1", 20) + "/config.json", "downloads/sherpa-onnx/scratch/x.tgz",
	"engines/espeak-ng-data/phontab", "ollama/home/.ollama/id_ed25519",
}

func TestUninstallKeepsWhatIsTheUsers(t *testing.T) {
	home := newServiceHome(t)
	chosen := filepath.Join(home.Dir, "my [models]")
	theirs := []string{
		"converted/holiday.mp4", "current", "downloads/ollama/README.md", "downloads/scan-20240101/page.pdf", "engines/v8.txt", "lock",
		"ollama/models/blobs/sha256-1", "ollama/models/manifests/host/library/theirs/latest", "parts/list-20240101/bolts.csv", "voice.onnx",
	}
	plantFiles(t, chosen, slices.Concat(theirs, pulledFiles)...)
	plantFiles(t, filepath.Join(home.Dir, ".cache/qwaudio/models"), append(pulledFiles, "ollama/models/blobs/sha256-2-partial")...)
	plantFiles(t, dataFile(home, ""), "backends/programs/opencode/package.json", "assistants/work/backends/programs/qwen/package.json",
		"backends/openclaw/state.json", "state/acp-sessions.json", "conversations/old.jsonl")
	home.Run("config", "set", "QWEN_AUDIO_MODEL_DIR", chosen)
	home.Run("memory", "add", "The cat is called Miso")
	home.Run("memory", "search", "cat")
	home.Run("gateway", "install")
	service := pid(t, home)

	holdsAll(t, home.Run("uninstall", "--dry-run"), "would be removed", "~/my [models]/parts/whisper-base-86a6ac54", "~/my [models]/voice.onnx", "~/data/MEMORY.md", ".service", "run: rm /")
	if pid(t, home) != service || len(leavesOf(chosen)) != len(theirs)+len(pulledFiles) {
		t.Fatal("a dry run changed something")
	}

	var report struct{ Kept []string }
	if err := json.Unmarshal([]byte(home.Run("uninstall", "--json")), &report); err != nil || !slices.Contains(report.Kept, dataFile(home, "config.env")) {
		t.Errorf("it kept %q (%v)", report.Kept, err)
	}
	if diff := cmp.Diff(theirs, leavesOf(chosen)); diff != "" {
		t.Errorf("in the chosen directory: %s", diff)
	}
	left := strings.Join(leavesOf(home.Dir), "\n")
	holdsAll(t, left, "data/backends/openclaw/state.json", "data/state/acp-sessions.json", "data/conversations/old.jsonl")
	for _, gone := range []string{".cache/qwaudio", "programs", "recall.db", "data/run", "user/qwenaudio-"} {
		if strings.Contains(left, gone) {
			t.Errorf("%s is left in:\n%s", gone, left)
		}
	}
	holdsAll(t, home.Run("uninstall"), "nothing to remove")
	if pid(t, home) != 0 {
		t.Error("the gateway still runs")
	}
	holdsAll(t, home.Run("memory", "search", "cat"), "Miso")
}

func TestUninstallRefusesWhileAnythingIsInUse(t *testing.T) {
	home := testkit.NewHome(t)
	if home.Run("uninstall"); leavesOf(home.Dir) != nil {
		t.Errorf("in an empty home it made %q", leavesOf(home.Dir))
	}
	cache := filepath.Join(home.Dir, ".cache/qwaudio/models")
	plantFiles(t, cache, pulledFiles...)
	run(home.Command("uninstall", "opencode")).expect(t, 2, "opencode")
	run(home.Command("uninstall", "--assistant", "work")).expect(t, 2, "leave out --assistant")

	pull := flock.New(filepath.Join(cache, "lock"))
	if err := pull.Lock(); err != nil {
		t.Fatal(err)
	}
	run(home.Command("uninstall")).expect(t, 1, "being downloaded")
	_ = pull.Close()

	t.Cleanup(func() { home.Run("gateway", "stop", "--assistant", "work") })
	busy(t, home, "--assistant", "work")
	run(home.Command("uninstall")).expect(t, 1, "gateway stop --assistant work")
	if len(leavesOf(cache)) != len(pulledFiles)+1 {
		t.Errorf("a refusal left only %q", leavesOf(cache))
	}
}
