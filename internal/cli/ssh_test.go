package cli_test

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
	"qwenaudio/internal/testkit/scripted"
)

func TestScriptsWorkOverSSHInTheRemoteWorld(t *testing.T) {
	theirs := scripted.NewLLM(t, scripted.Call("c", "get_current_time", "{}"), scripted.Say("From the desk."))
	ours := scripted.NewLLM(t, scripted.Say("From the laptop."))
	desk := newTaskUser(t, theirs.Env(), agents.Scripted(t))
	const name = `it's $(touch x); "a" -b`
	project := desk.inProject(name, "a.txt", "old")
	if err := os.WriteFile(filepath.Join(desk.Dir, ".bashrc"), []byte("printf 'Welcome, with no line end'"), 0o600); err != nil {
		t.Fatal(err)
	}
	laptop := testkit.NewHome(t, slices.Concat(testkit.NewSSHD(t, desk.Home).Env(), ours.Env(),
		[]string{"TZ=Asia/Tokyo", "QWEN_AUDIO_LOCAL_LLM_API_KEY=laptop-key"})...)
	there := "--url=ssh://desk/~/" + url.PathEscape(name)

	if got := laptop.Run("ask", there, "First"); got != "From the desk.\n" {
		t.Errorf("got %q", got)
	}
	laptop.Run("ask", there, "--continue", "Second")
	last := theirs.Requests()[2]
	holdsAll(t, strings.Join(last.Transcript(), "\n"), "user: First", "Asia/Tokyo", "user: Second")
	if strings.Contains(last.Authorization, "laptop-key") || len(ours.Requests()) > 0 {
		t.Errorf("the laptop's settings were used: %+v", last)
	}

	holdsAll(t, laptop.Run("connect", strings.TrimPrefix(there, "--url=")), "Connected")
	holdsAll(t, laptop.Run("tasks", "add", "--wait", "[[write a.txt new]] [[say Written.]]"), "Written.")
	if content, _ := os.ReadFile(filepath.Join(project.dir, "a.txt")); !strings.HasPrefix(string(content), "new") {
		t.Errorf("the task did not run in the project: a.txt holds %q", content)
	}
	holdsAll(t, laptop.Run("tasks", "diff", "1"), "+new")
	run(laptop.Command("tasks", "show", "99")).expect(t, 1, "99")
	run(laptop.Command("ask", "--backend", "none", "Third")).expect(t, 0, "")
	if tools := theirs.Requests(); len(tools[len(tools)-1].Tools) >= len(last.Tools) {
		t.Error("--backend did not reach the desk")
	}
	laptop.Run("memory", "add", "I work at the desk")
	holdsAll(t, contentOf(desk.Home, "MEMORY.md"), "I work at the desk")
	if _, err := os.Stat(filepath.Join(desk.Dir, "x")); err == nil || pid(t, laptop) != 0 {
		t.Error("a shell read the directory's name, or the laptop launched a gateway")
	}
}

func TestSSHSaysWhatIsWrongThere(t *testing.T) {
	desk := testkit.NewHome(t)
	laptop := testkit.NewHome(t, testkit.NewSSHD(t, desk).Env()...)
	run(laptop.Command("ssh")).expect(t, 2, "HOST[:DIR]")
	run(laptop.Command("ssh", "--", "-v")).expect(t, 2, "does not name a host")
	run(laptop.Command("ssh", "desk:nowhere")).expect(t, 1, "on desk: cannot enter ~/nowhere")
	run(laptop.Command("ssh", "no-such-user@desk")).expect(t, 1, "Permission denied")

	if err := os.Rename(filepath.Join(desk.Dir, "go"), filepath.Join(desk.Dir, "my tools")); err != nil {
		t.Fatal(err)
	}
	run(laptop.Command("ssh", "desk")).expect(t, 1, "name it with --program PATH")
	run(laptop.Command("ssh", "desk", "--program", "/bin/false")).expect(t, 1, "may be older")
	writeData(t, desk, "config.env", "QWEN_AUDIO_REALTIME_PROVIDER=nonsense\n")
	run(laptop.Command("ssh", "desk", "--program", "~/my tools/bin/qwenaudio")).expect(t, 1, "on desk: QWEN_AUDIO_REALTIME_PROVIDER")
	run(laptop.Command("ssh", "desk", "--program", "~/my tools/bin/qwenaudio", "--assistant", "work")).expect(t, 1, "no terminal")
}
