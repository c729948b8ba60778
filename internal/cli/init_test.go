package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"qwenaudio/internal/testkit"
)

func TestInitWithDefaultsNeedsNoTerminalAndChangesNoSetting(t *testing.T) {
	home := testkit.NewHome(t)
	if out, err := home.Command("init").CombinedOutput(); err == nil || !strings.Contains(string(out), "init --defaults") {
		t.Errorf("with no terminal, init said %q", out)
	}
	before := home.Run("config", "show")
	if out := home.Run("init", "--defaults", "--json"); !strings.Contains(strings.ReplaceAll(out, " ", ""), `"audio":"local"`) {
		t.Errorf("init printed %s", out)
	}
	if home.Run("config", "show") != before || !strings.Contains(home.Run("init"), "is set up") {
		t.Error("the defaults changed a setting, or did not count as finishing")
	}
	if _, err := os.Stat(filepath.Join(home.Dir, ".cache", "qwaudio", "models")); err == nil {
		t.Error("something was downloaded")
	}
}

func TestInitNamesTheSettingsThatReachALaterNodeLayout(t *testing.T) {
	home := testkit.NewHome(t)
	user := filepath.Join(home.Dir, "data", "data", "USER.md")
	if err := os.MkdirAll(filepath.Dir(user), 0o700); err != nil || os.WriteFile(user, []byte("- Be brief\n"), 0o600) != nil {
		t.Fatal("cannot write", user)
	}
	if out := home.Run("init"); !strings.Contains(out, "config set QWEN_AUDIO_AGENT_USER_MODEL_PATH "+user) {
		t.Errorf("init printed %s", out)
	}
	home.Run("config", "set", "QWEN_AUDIO_AGENT_USER_MODEL_PATH", user)
	if first, second := home.Run("init"), home.Run("init"); !strings.Contains(first, "used as they are") || strings.Contains(second, "Node") {
		t.Errorf("init printed %q, and then %q", first, second)
	}
}
