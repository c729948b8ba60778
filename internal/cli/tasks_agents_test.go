package cli_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit/agents"
)

func TestTasksOnRealAgents(t *testing.T) {
	for _, real := range []struct {
		name        string
		settings    func(testing.TB, *agents.Model) []string
		secondModel string
	}{{"opencode", agents.OpenCode, "mock/m2"}, {"qwen", agents.Qwen, "m2(openai)"}} {
		t.Run(real.name, func(t *testing.T) {
			home := newTaskUser(t, real.settings(t, agents.NewModel(t)), []string{"QWEN_AUDIO_AGENT_BACKEND_PERMISSION_MODE=ask"})
			u := home.inProject("app", "README.md", "An app.\n")
			u.writeWithLeave()
			u.refuseAndCancel()
			home.runThreeAtOnce()
			u.StopGateway()
			u.followUpOnAnotherModel(real.secondModel)
		})
	}
}

func (u *taskUser) writeWithLeave() {
	u.do("add", "Remember the lanterns. [[write hello.txt hello there]] [[say It is written.]]")
	u.untilAsked(1, "+hello there")
	u.has("hello.txt", "")
	u.do("approve", "1")
	u.expect("It is written.", "wait", "1")
	u.has("hello.txt", "hello there\n")
	u.expect("+hello there", "diff", "1")
}

func (u *taskUser) refuseAndCancel() {
	u.do("add", "[[run touch refused.txt]]")
	u.untilAsked(2, "touch refused.txt")
	u.do("reject", "2")
	u.expect("you refused", "wait", "2")

	u.do("add", "[[hang]]")
	u.untilDoing(3, "Working.")
	u.expect(`"status":"cancelled"`, "cancel", "3", "--json")
	if files := u.sh("git status --porcelain"); files != "?? hello.txt\n" {
		u.t.Errorf("git status says %q", files)
	}
}

// runThreeAtOnce lets none end until all three are at work.
func (u *taskUser) runThreeAtOnce() {
	for n := 4; n <= 6; n++ {
		u.do("add", fmt.Sprintf("[[say Begun.]] [[wait %s]] [[say I am %d.]]", filepath.Join(u.dir, "go"), n))
	}
	for n := 4; n <= 6; n++ {
		u.untilDoing(n, "Begun.")
	}
	u.write("go", "")
	for n := 4; n <= 6; n++ {
		u.expect(fmt.Sprintf("I am %d.", n), "wait", fmt.Sprint(n))
	}
}

func (u *taskUser) followUpOnAnotherModel(model string) {
	onModel := func(model string, args ...string) outcome {
		return run(with(u.command(slices.Concat([]string{"tasks"}, args, []string{"--wait"})...), "QWEN_AUDIO_AGENT_BACKEND_MODEL="+model))
	}
	if got := onModel(model, "follow", "1", "[[model]] [[history]]"); !strings.HasPrefix(got.out, "m2") || !strings.Contains(got.out, "Remember the lanterns.") {
		u.t.Errorf("a restored session says %+v", got)
	}
	if got := onModel(model, "add", "[[model]]"); got.out != "m2\n" {
		u.t.Errorf("a new session says %+v", got)
	}
	onModel("mock/m9", "add", "[[model]]").expect(u.t, 1, model)
	if task := u.task(7); task.Status != api.StatusCompleted || task.Note != "" {
		u.t.Errorf("got %+v", task)
	}
}
