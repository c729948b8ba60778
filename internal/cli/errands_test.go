package cli_test

import (
	"strings"
	"testing"

	"qwenaudio/internal/testkit/agents"
	"qwenaudio/internal/testkit/scripted"
)

func spawning(t *testing.T, objective string) []string {
	return scripted.NewLLM(t, scripted.Call("c1", "spawn_thinking", `{"objective":"`+objective+`"}`), scripted.Say("On it.")).Env()
}

func TestAskWaitsForItsTaskAndPrintsTheResult(t *testing.T) {
	u := newTaskUser(t, agents.Scripted(t))
	if out := run(with(u.command("ask", "--wait", "Do it"), spawning(t, "[[sleep 200ms]] [[say All done.]]")...)).out; out != "On it.\n\nTask 1\n\nAll done.\n" {
		t.Errorf("it printed %q", out)
	}
	if u.task(1).Unread() {
		t.Error("a result that was printed is still unread")
	}
	run(with(u.command("ask", "--wait", "Do it"), spawning(t, "[[fail No space left]]")...)).expect(t, 1, "No space left")
	run(with(u.command("ask", "Do it"), spawning(t, "[[hang]]")...)).expect(t, 0, "task 3 started")
	u.do("cancel", "3")
}

func TestAnAgentsOwnProcessCannotApprove(t *testing.T) {
	u := newTaskUser(t, agents.Scripted(t))
	u.do("add", "--read-only", "[[ask rm -r build]]")
	u.untilAsked(1, "rm -r build")
	program := "QWAUDIO_CONFIG_DIR=" + dataFile(u.Home, "") + " " + u.Command().Path
	u.do("add", "--read-only", "[[run "+program+" tasks approve 1 > "+u.dir+"/said 2>&1; "+program+" ask yes >> "+u.dir+"/said 2>&1]]")
	u.do("wait", "2")
	if said := u.sh("cat said"); strings.Count(said, "may not act for the user") != 2 || u.task(1).Authorization == nil {
		t.Errorf("the agent's process was told %q", said)
	}
	u.do("cancel", "1")
}
