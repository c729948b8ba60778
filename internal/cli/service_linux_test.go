package cli_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"qwenaudio/internal/testkit"
)

// newServiceHome has a systemctl of its own, first on the PATH.
func newServiceHome(t *testing.T, env ...string) *testkit.Home {
	bin := filepath.Join(t.TempDir(), "my 100% bin")
	_ = os.Mkdir(bin, 0o700)
	for name, target := range map[string]string{"systemctl": testkit.Path("testdata", "systemctl.sh"), "qwenaudio": testkit.Binary(t)} {
		if err := os.Symlink(target, filepath.Join(bin, name)); err != nil {
			t.Fatal(err)
		}
	}
	home := testkit.NewHome(t, append(env, "PATH="+bin+":"+os.Getenv("PATH"))...)
	writeData(t, home, "config.env", "PORT=0\nQWEN_AUDIO_WEB_SEARCH_PROVIDER=none\nQWEN_AUDIO_MEMORY_AUTO=off\nHF_TOKEN=file-secret\n")
	return home
}

func units(home *testkit.Home) []string {
	found, _ := filepath.Glob(filepath.Join(home.Dir, ".config", "systemd", "user", "qwenaudio-*"))
	return found
}

func TestAServiceFromInstallToUninstall(t *testing.T) {
	home := newServiceHome(t, "QWEN_AUDIO_LOCAL_LLM_API_KEY=shell-secret")
	run(home.Command("gateway", "start")).expect(t, 1, "gateway install")
	run(home.Command("gateway", "install")).expect(t, 0, "QWEN_AUDIO_LOCAL_LLM_API_KEY")
	unit, _ := os.ReadFile(units(home)[0])
	holdsAll(t, string(unit), `my 100%% bin/qwenaudio" "gateway"`, "Restart=on-failure", `Environment="PATH=`)
	if strings.Contains(string(unit), "secret") {
		t.Errorf("the unit holds a secret:\n%s", unit)
	}
	verify := with(exec.Command("systemd-analyze", "--user", "verify", units(home)[0]), "HOME="+home.Dir, "XDG_RUNTIME_DIR="+home.Dir)
	if got := run(verify); got.code != 0 || strings.Contains(got.err, "qwenaudio") {
		t.Errorf("systemd-analyze: %+v", got)
	}
	holdsAll(t, home.Run("gateway", "status"), "running as a service")
	first := pid(t, home)
	if home.Run("gateway", "start"); pid(t, home) != first {
		t.Error("start replaced a running service")
	}
	holdsAll(t, home.Run("gateway", "restart", "--json"), `"how":"service"`)
	if pid(t, home) == first {
		t.Error("restart kept the gateway")
	}

	other := "QWAUDIO_CONFIG_DIR=" + filepath.Join(home.Dir, "other data")
	run(with(home.Command("config", "set", "PORT", "0"), other)).expect(t, 0, "")
	run(with(home.Command("gateway", "install"), other)).expect(t, 0, "")
	both := len(units(home))
	run(with(home.Command("gateway", "uninstall"), other)).expect(t, 0, "")
	if both != 2 || len(units(home)) != 1 || pid(t, home) == 0 {
		t.Errorf("two directories had %d units, and now there are %q", both, units(home))
	}

	holdsAll(t, home.Run("gateway", "stop"), "The service has stopped")
	if got := run(home.Command("gateway", "status")); got.code != 1 || !strings.Contains(got.out, "stopped") {
		t.Errorf("status: %+v", got)
	}
	home.Run("gateway", "uninstall")
	holdsAll(t, home.Run("gateway", "uninstall"), "No service")
}

// This is the real systemctl, with no bus to reach.
func TestNothingIsInstalledWithNoSystemdSession(t *testing.T) {
	home := testkit.NewHome(t, "XDG_RUNTIME_DIR="+t.TempDir(), "DBUS_SESSION_BUS_ADDRESS=unix:path="+filepath.Join(t.TempDir(), "bus"),
		"SYSTEMD_IGNORE_CHROOT=1") // in a chroot it would do nothing, and succeed
	run(home.Command("gateway", "install")).expect(t, 1, "your own supervisor")
	if left := units(home); len(left) > 0 {
		t.Errorf("it left %q", left)
	}
}

func TestAServiceWaitsForAGatewayThatIsInUse(t *testing.T) {
	home := newServiceHome(t)
	end := busy(t, home)
	holdsAll(t, home.Run("gateway", "install"), "takes over when")
	holdsAll(t, home.Run("gateway", "status"), "on demand", "waiting to take over")
	end()
	testkit.Eventually(t, "the service", func() bool { return strings.Contains(run(home.Command("gateway", "status")).out, "as a service") })
	home.Run("gateway", "stop")
	busy(t, home)
	holdsAll(t, home.Run("gateway", "stop"), "The gateway has stopped")
}

func TestAServiceThatCannotStartSaysWhy(t *testing.T) {
	home := newServiceHome(t)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	home.Run("config", "set", "PORT", fmt.Sprint(taken.Addr().(*net.TCPAddr).Port))
	run(home.Command("gateway", "install")).expect(t, 1, "address already in use")
	holdsAll(t, run(home.Command("gateway", "status")).out, "failed: cannot listen")
	taken.Close()
	holdsAll(t, home.Run("gateway", "start"), "The service is running")
}

func TestTheNodeEditionsServiceIsReplacedOnlyWhenAsked(t *testing.T) {
	home := newServiceHome(t)
	theirs := filepath.Join(home.Dir, ".config", "systemd", "user", "qwen-audio-agent-gateway.service")
	define, err := inNode(t, home, "--input-type=module", "-e", `const { gatewayServiceDefinition } = await import(process.argv[1])
		console.log(gatewayServiceDefinition({ configDirectory: process.env.QWAUDIO_CONFIG_DIR, gatewayPath: '/index.mjs' }).content)`,
		filepath.Join(nodePackage(t), "cli", "src", "gateway-service.mjs")).Output()
	_ = os.MkdirAll(filepath.Dir(theirs), 0o700)
	if err != nil || os.WriteFile(theirs, define, 0o600) != nil {
		t.Fatal(err)
	}
	run(home.Command("gateway", "install")).expect(t, 1, "--replace-node")
	home.Run("gateway", "stop")
	home.Run("gateway", "uninstall")
	if _, err := os.Stat(filepath.Join(home.Dir, "systemctl.log")); err == nil {
		t.Error("systemctl was called")
	}
	home.Run("gateway", "install", "--replace-node")
	calls, _ := os.ReadFile(filepath.Join(home.Dir, "systemctl.log"))
	kept, _ := os.ReadFile(theirs + ".replaced")
	holdsAll(t, string(calls)+string(kept), "stop qwen-audio-agent-gateway.service", "disable qwen-audio-agent-gateway.service", string(define))
}
