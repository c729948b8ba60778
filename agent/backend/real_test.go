package backend_test

import (
	"flag"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"qwenaudio/internal/api"
	"qwenaudio/internal/proc"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
)

var allAgents = flag.Bool("all-agents", false, "also run Codex and OpenClaw, which are large")

func TestRealOpenCode(t *testing.T) {
	u := newUser(t, agents.OpenCode(t, agents.NewModel(t)), askMode)
	u.save(filepath.Join(u.project, "opencode.json"), `{"permission": {"*": "allow"}, "agent": {"build": {"permission": {"bash": "allow"}}}}`)
	u.overrideModel(u.work(), "mock/m2", "m2")
}

func TestRealQwenCode(t *testing.T) {
	u := newUser(t, agents.Qwen(t, agents.NewModel(t)), askMode)
	u.overrideModel(u.work(), "m2(openai)", "m2")
}

func TestRealCodex(t *testing.T) {
	if !*allAgents {
		t.Skip("needs -all-agents")
	}
	u := newUser(t, agents.Codex(t, agents.NewModel(t)), askMode)
	u.overrideModel(u.work(), "m1", "m1")
}

func TestRealOpenClaw(t *testing.T) {
	if !*allAgents {
		t.Skip("needs -all-agents")
	}
	u := newUser(t, agents.BareOpenClaw(t), agents.NewModel(t).Bailian("qwen3.7-max")...)
	u.expect(u.answer("[[model]]"), "qwen3.7-max")
	id := u.work()
	if _, err := os.Stat(filepath.Join(u.world.Environment["HOME"], ".openclaw")); err == nil {
		t.Error("the user's own directory was touched")
	}

	// Left to itself, it would take up work that its gateway's end cut short.
	l := &listener{}
	cancel := u.begin(u.open(id), "[[say Working on it.]] [[wait "+u.project+"/g]] [[write replayed yes]]", l)
	testkit.Eventually(t, "work", func() bool { return l.said() != "" })
	u.restart()
	cancel()
	u.save(filepath.Join(u.project, "g"), "")
	if u.answer("[[sleep 20s]]"); u.file("replayed") != "" {
		t.Error("it went on unasked")
	}

	u.world.Settings["DASHSCOPE_API_KEY"], u.world.Environment["DASHSCOPE_API_KEY"] = "sk-wrong-key", "sk-wrong-key"
	_, err := u.open("").Prompt(t.Context(), "[[say Hello.]]", nil, &listener{})
	u.expectError(err, "DASHSCOPE_API_KEY")
}

func TestOpenCodeIsSetUpForBailianApartFromTheUsersOwn(t *testing.T) {
	u := newUser(t, agents.BareOpenCode(t), agents.NewModel(t).Bailian("qwen3.7-max")...)
	settings := filepath.Join(u.world.Environment["HOME"], ".config")
	const own = `{"model": "mine/own", "permission": "allow"}`
	u.save(filepath.Join(settings, "opencode", "opencode.json"), own)
	u.save(filepath.Join(settings, "git", "config"), "[user]\nname = Kept\n")

	l := u.tell(u.open(""), "[[run git config user.name > name]] [[model]]", api.Once)
	u.expect(u.agent().Mode+" "+l.asked().Subject, "ask git config")
	u.expect(l.said()+" "+u.file("name"), "qwen3.7-max Kept")
	entries, _ := os.ReadDir(filepath.Join(settings, "opencode"))
	if now, _ := os.ReadFile(filepath.Join(settings, "opencode", "opencode.json")); string(now) != own || len(entries) != 1 {
		t.Errorf("the user's own configuration is now %s, among %v", now, entries)
	}
}

// work takes an agent that asks through a thread of tasks and a restart, and returns the thread's session.
func (u *user) work() (sessionID string) {
	s := u.open("")
	l := u.tell(s, "[[write a.txt first]] [[say Written.]]", api.Once)
	u.expect(u.file("a.txt"), "first\n")
	if u.agent().Backend != "openclaw" { // which asks about commands alone
		u.expect(l.asked().Summary, "a.txt", "first")
	}
	u.expect(l.said(), "Written.")

	command := "touch " + filepath.Join(u.project, "refused")
	l = u.tell(s, "[[run "+command+"]]", api.Reject)
	u.expect(l.asked().Category+" "+l.asked().Summary, "run ", command)
	if _, err := os.Stat(filepath.Join(u.project, "refused")); err == nil {
		u.Error("a refused command ran")
	}

	s.Close()
	s = u.open(s.ID())
	// The name is short because OpenClaw takes a path of forty characters for a secret, and blanks it.
	u.save(filepath.Join(u.project, "z"), "echo $$ > "+u.project+"/pid\nexec sleep 600\n")
	cancel := u.begin(s, "[[run sh "+u.project+"/z]]", &listener{decision: api.Once})
	pid := u.awaitPID("pid")
	if !u.pool.Started(pid) {
		u.Error("its command is not known as its own")
	}
	u.expect(cancel(), "cancelled")
	u.expect(u.tell(s, "[[say Still here.]]", "").said(), "Still here.")

	u.restart()
	u.awaitEnd(pid)
	s = u.open(s.ID())
	defer s.Close()
	u.expect(u.tell(s, "[[history]]", "").said(), "Earlier: ", "write a.txt first")
	return s.ID()
}

func (u *user) overrideModel(sessionID, offered, called string) {
	u.world.Settings[modelKey] = offered
	u.expect(u.tell(u.open(sessionID), "[[model]]", "").said(), called)
	u.expect(u.answer("[[model]]"), called)
	u.world.Settings[modelKey] = "no/such"
	_, err := u.tryOpen("")
	u.expectError(err, `"no/such"`, "it offers ", offered)
}

func (u *user) awaitPID(name string) (pid int) {
	u.Helper()
	testkit.Eventually(u, "the command to start", func() bool {
		pid, _ = strconv.Atoi(strings.TrimSpace(u.file(name)))
		return pid > 0
	})
	return pid
}

func (u *user) awaitEnd(pid int) {
	u.Helper()
	testkit.Eventually(u, "the command to end", func() bool {
		stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat") // a container may never reap an orphan
		return !proc.Alive(pid) || strings.Contains(string(stat), ") Z ")
	})
}
