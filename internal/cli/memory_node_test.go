package cli_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"qwenaudio/internal/testkit"
)

func nodePackage(t *testing.T) string {
	return filepath.Join(testkit.NPM(t, "qwen-audio-agent@1.11.0"), "..", "qwen-audio-agent")
}

// inNode runs a script in the home, with every endpoint on a closed loopback port.
func inNode(t *testing.T, home *testkit.Home, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(testkit.Node(t), "node"), args...)
	cmd.Dir, cmd.Stderr = home.Dir, t.Output()
	cmd.Env = append(home.Command().Env, "AGENT_PROTOCOL=none", "PORT=0", "DASHSCOPE_API_KEY=none", "HTTPS_PROXY=http://127.0.0.1:9",
		"QWEN_AUDIO_REALTIME_BASE_URL=ws://127.0.0.1:9", "QWEN_AUDIO_MEMORY_BASE_URL=http://127.0.0.1:9", "QWEN_AUDIO_LOG_CONSOLE=0")
	return cmd
}

// nodeStores makes that many writes of each kind, and prints all that the Node edition then reads.
func nodeStores(t *testing.T, home *testkit.Home, writes int) *exec.Cmd {
	return inNode(t, home, testkit.Path("testdata", "node-memory.mjs"), nodePackage(t), dataFile(home, ""), strconv.Itoa(writes))
}

func readByNode(t *testing.T, home *testkit.Home) string {
	t.Helper()
	out, err := nodeStores(t, home, 0).Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

// serveNode runs the Node edition's gateway until the test ends, and returns its origin.
func serveNode(t *testing.T, home *testkit.Home) string {
	gateway := inNode(t, home, filepath.Join(nodePackage(t), "server", "src", "index.mjs"))
	if err := gateway.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = gateway.Process.Signal(syscall.SIGTERM), gateway.Wait() })
	var lease struct{ Origin string }
	testkit.Eventually(t, "its lease", func() bool {
		return json.Unmarshal([]byte(contentOf(home, "gateway.lock")), &lease) == nil && lease.Origin != ""
	})
	return lease.Origin
}

func TestBothEditionsWriteMemoryAtOnce(t *testing.T) {
	const writes = 25
	home := testkit.NewHome(t)
	home.Run("memory", "add", "user", "叫我老大")
	origin := serveNode(t, home)
	theirs := nodeStores(t, home, writes)
	if err := theirs.Start(); err != nil {
		t.Fatal(err)
	}
	for i := range writes {
		home.Run("memory", "add", fmt.Sprint("ours ", i))
		home.Run("notes", "add", "both", fmt.Sprint("ours ", i))
	}
	if err := theirs.Wait(); err != nil {
		t.Fatal(err)
	}
	holdsAll(t, home.Run("memory", "search", "theirs", "24"), "MEMORY.md:", "both")
	home.Run("memory", "add", "Passing")
	home.Run("memory", "erase", "--yes", "Passing")

	read := readByNode(t, home)
	for i := range writes {
		holdsAll(t, read, "- 叫我老大", fmt.Sprintf("- ours %d\n", i), fmt.Sprintf("- theirs %d\n", i), fmt.Sprintf("both: ours %d\n", i), fmt.Sprintf("both: theirs %d\n", i))
	}
	response, err := http.Get(origin + "/api/health")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var health struct{ FrontendMemory, Notes struct{ OK bool } }
	if err := json.NewDecoder(response.Body).Decode(&health); err != nil || !health.FrontendMemory.OK || !health.Notes.OK {
		t.Errorf("the Node edition's health is %+v (%v)", health, err)
	}
}

func TestHomesThatTheNodeEditionMadeOpenWhole(t *testing.T) {
	fixtures := testkit.Path("..", "shared", "fixtures")
	if _, err := os.Stat(fixtures); err != nil {
		t.Skip("the recorded homes are not beside this checkout")
	}
	for fixture, entries := range map[string][]string{
		"node-home":          {"助手称呼用户：老大", "Keep answers under three sentences", "团子", "lantern", "羽毛球", "妹妹在成都读研究生", "Reading list", "三体", "购物清单", "olive oil"},
		"node-legacy/before": {"叫我老大", "Always answer in short sentences", "用户对花生过敏", "Commutes by bike"},
		"node-legacy/after":  {"叫我老大", "Always answer in short sentences", "用户对花生过敏", "Commutes by bike"},
	} {
		home := testkit.NewHome(t)
		if err := os.CopyFS(dataFile(home, ""), os.DirFS(filepath.Join(fixtures, fixture))); err != nil {
			t.Fatal(err)
		}
		shown := home.Run("memory", "show")
		holdsAll(t, shown, entries...)
		if strings.Count(shown, entries[0]) != 1 {
			t.Errorf("%s shows an entry twice:\n%s", fixture, shown)
		}
		home.Run("memory", "replace", "老大", "船长")
		home.Run("notes", "add", "购物清单", "茶")
		holdsAll(t, readByNode(t, home), append(entries[1:], "船长", "购物清单: 茶")...)
	}
}
