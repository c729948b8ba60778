package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
)

func saveProgram(t *testing.T, path, content string) {
	t.Helper()
	_ = os.MkdirAll(filepath.Dir(path), 0o755) // the write reports it
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		t.Fatal(err)
	}
}

func (o outcome) printed(t *testing.T, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(o.out), " "), part) {
			t.Errorf("%q is not in %+v", part, o)
		}
	}
}

func TestSetupShowsWhatIsReadyAndChangesNothing(t *testing.T) {
	bin := t.TempDir()
	saveProgram(t, filepath.Join(bin, "qwen"), "")
	home := testkit.NewHome(t, "PATH="+bin)
	all := run(home.Command("setup"))
	all.expect(t, 0, "Found on this machine: qwen.")
	all.printed(t, "qwen Qwen Code ready native", "qwenaudio install codex")
	run(home.Command("setup", "--backend", "Qwen Code", "--json")).printed(t, `{"selected":"qwen","backends":[{"name":"qwen"`, `"ready":true`)
	run(home.Command("setup", "--backend", "kimi")).expect(t, 1, "qwenaudio install kimi")
	run(with(home.Command("setup"), "AGENT_PROTOCOL=clippy")).expect(t, 1, `no agent called "clippy"`)
	if _, err := os.Stat(dataFile(home, "")); err == nil {
		t.Error("setup created files")
	}
}

func TestSetupCanTryTheAgentOnItsModel(t *testing.T) {
	home := testkit.NewHome(t, agents.Scripted(t)...)
	run(home.Command("setup", "--start")).printed(t, "acp Scripted ready, selected native", "it opened a session")
	writeData(t, home, "config.env", "QWEN_AUDIO_AGENT_BACKEND_MODEL=m3")
	run(home.Command("setup", "--start")).expect(t, 1, "it offers m1, m2")
}

// standInNPM installs from what the tests have already downloaded, and notes each package that it is asked for.
func standInNPM(t *testing.T, command, target string) (env, log string) {
	bin := t.TempDir()
	saveProgram(t, filepath.Join(bin, "npm"), `#!/bin/sh
for package; do :; done
echo "$package" >> `+bin+`/log
mkdir -p "$3/node_modules/.bin" && ln -s '`+target+`' "$3/node_modules/.bin/`+command+`"`)
	return "PATH=" + bin + ":" + testkit.Node(t) + ":/usr/bin:/bin", filepath.Join(bin, "log")
}

func TestInstallGetsThePinnedPackageOnce(t *testing.T) {
	path, log := standInNPM(t, "kimi", "/bin/sh")
	home := testkit.NewHome(t, path)
	run(home.Command("install", "kimi")).printed(t, "Kimi Code is installed, at "+dataFile(home, "backends"), "AGENT_PROTOCOL=kimi")
	run(home.Command("install", "kimi", "--json")).printed(t, `"ready":true`)
	if asked, _ := os.ReadFile(log); string(asked) != "@moonshot-ai/kimi-code@0.32.0\n" {
		t.Errorf("npm was asked for %q", asked)
	}
	run(home.Command("install", "acp")).expect(t, 1, "ACP_COMMAND")
	run(home.Command("install")).expect(t, 2, "opencode, openclaw")

	saveProgram(t, filepath.Join(filepath.Dir(log), "npm"), "#!/bin/sh\nmkdir -p \"$3\"; echo 'npm error network is down' >&2; exit 1")
	run(home.Command("install", "qwen")).expect(t, 1, "network is down")
	if _, err := os.Stat(dataFile(home, "backends/programs/qwen.partial")); err == nil {
		t.Error("half an installation is left")
	}
}

func TestAnInstallScriptRunsOnlyWithConsent(t *testing.T) {
	bin := t.TempDir()
	saveProgram(t, filepath.Join(bin, "curl"), "#!/bin/sh\necho 'mkdir -p ~/.local/bin && cp /bin/sh ~/.local/bin/hermes'")
	home := testkit.NewHome(t, "PATH="+bin+":/usr/bin:/bin")
	run(home.Command("install", "hermes")).expect(t, 1, "--yes")
	run(home.Command("setup", "--backend", "hermes")).expect(t, 1, "not installed")
	run(home.Command("install", "hermes", "--yes")).printed(t, "Hermes is installed")
}

func TestAMissingAgentIsDownloadedForBailian(t *testing.T) {
	scriptedAgent, _ := os.Executable()
	path, log := standInNPM(t, "opencode", scriptedAgent)
	home := testkit.NewHome(t, append(agents.Scripted(t), path, "QWEN_AUDIO_AGENT_BACKEND_FORWARD_ENV=ACP_SCRIPTED")...)
	writeData(t, home, "config.env", strings.Join(agents.NewModel(t).Bailian("qwen3.7-max"), "\n"))
	run(home.Command("setup", "--backend", "opencode")).printed(t, "ready, selected ask", "its first task downloads opencode-ai@")
	run(home.Command("setup", "--backend", "opencode", "--start")).printed(t, "Bailian's qwen3.7-max; it opened a session")
	if asked, _ := os.ReadFile(log); string(asked) != "opencode-ai@1.19.5\n" {
		t.Errorf("npm was asked for %q", asked)
	}
}

func TestSkillsReachTheAgentsThatAreReady(t *testing.T) {
	path, _ := standInNPM(t, "skills", filepath.Join(testkit.NPM(t, "skills@1.5.22"), "skills"))
	home := testkit.NewHome(t, append(agents.Offline(t), path, "QWEN_CODE_BIN=/bin/sh")...)
	for _, name := range []string{"brew", "pour"} {
		saveProgram(t, filepath.Join(home.Dir, "tea", name, "SKILL.md"), "---\nname: "+name+"\ndescription: How to "+name+".\n---\nGently.\n")
	}
	run(home.Command("skill", "install", "./tea", "--list")).printed(t, "brew How to brew. pour How to pour.")
	run(home.Command("skill", "install", "./tea")).expect(t, 2, "--skill NAME or --list")
	run(home.Command("skill", "install", "./tea", "--skill", "brew", "--json")).printed(t, `[{"name":"brew"`)
	installed := filepath.Join(home.Dir, ".qwen", "skills", "brew", "SKILL.md")
	if _, err := os.Stat(installed); err != nil {
		t.Error(err)
	}
	run(home.Command("skill", "remove", "pour")).expect(t, 1, `no skill called "pour"`)
	run(home.Command("skill", "remove", "brew")).expect(t, 0, "No skill is installed")
	if _, err := os.Stat(installed); err == nil {
		t.Error("the skill is still there")
	}
}
