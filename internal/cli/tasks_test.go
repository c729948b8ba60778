package cli_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"qwenaudio/internal/api"
	"qwenaudio/internal/proc"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
)

// A taskUser types `qwenaudio tasks …` in a directory.
type taskUser struct {
	*testkit.Home
	t   *testing.T
	dir string
}

func newTaskUser(t *testing.T, settings ...[]string) *taskUser {
	home := testkit.NewHome(t, slices.Concat(settings...)...)
	dir, _ := filepath.EvalSymlinks(home.Dir)
	return &taskUser{home, t, dir}
}

// inProject is the same user in a new git project that has committed these files, given as names and contents.
func (u *taskUser) inProject(name string, files ...string) *taskUser {
	home, _ := filepath.EvalSymlinks(u.Dir)
	there := &taskUser{u.Home, u.t, filepath.Join(home, name)}
	for pair := range slices.Chunk(files, 2) {
		there.write(pair[0], pair[1])
	}
	there.sh("git init -q && git add . && git -c user.name=u -c user.email=u@localhost commit -qm first")
	return there
}

func (u *taskUser) command(args ...string) *exec.Cmd {
	cmd := u.Command(args...)
	cmd.Dir = u.dir
	return cmd
}

func (u *taskUser) try(args ...string) outcome {
	return run(u.command(append([]string{"tasks"}, args...)...))
}

func (u *taskUser) do(args ...string) string {
	u.t.Helper()
	got := u.try(args...)
	if got.code != 0 {
		u.t.Fatalf("tasks %q: %+v", args, got)
	}
	return strings.TrimSpace(got.out)
}

func (u *taskUser) expect(want string, args ...string) {
	u.t.Helper()
	if got := u.do(args...); !strings.Contains(got, want) {
		u.t.Errorf("tasks %q printed %q, want %q in it", args, got, want)
	}
}

func (u *taskUser) list(flags ...string) (tasks []api.Task) {
	u.t.Helper()
	if err := json.Unmarshal([]byte(u.do(append([]string{"list", "--json"}, flags...)...)), &tasks); err != nil {
		u.t.Fatal(err)
	}
	return tasks
}

// task does not open it, so it stays unread.
func (u *taskUser) task(number int) api.Task {
	u.t.Helper()
	tasks := u.list()
	at := slices.IndexFunc(tasks, func(task api.Task) bool { return task.Number == number })
	if at < 0 {
		u.t.Fatalf("task %d is not in %+v", number, tasks)
	}
	return tasks[at]
}

func (u *taskUser) until(number int, what string, condition func(api.Task) bool) (task api.Task) {
	u.t.Helper()
	testkit.Eventually(u.t, what, func() bool {
		if task = u.task(number); task.Status.Ended() && !condition(task) {
			u.t.Fatalf("waiting for %s, the task ended: %+v", what, task)
		}
		return condition(task)
	})
	return task
}

func (u *taskUser) untilDoing(number int, activity string) api.Task {
	u.t.Helper()
	return u.until(number, activity, func(task api.Task) bool { return strings.Contains(task.Doing, activity) })
}

func (u *taskUser) untilAsked(number int, about string) api.Authorization {
	u.t.Helper()
	return *u.until(number, "a question about "+about, func(task api.Task) bool {
		return task.Authorization != nil && strings.Contains(task.Authorization.Summary, about)
	}).Authorization
}

func (u *taskUser) write(name, content string) {
	u.t.Helper()
	path := filepath.Join(u.dir, name)
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		u.t.Fatal(err)
	}
}

// has checks a file's content; "" for a file that is not there.
func (u *taskUser) has(name, want string) {
	u.t.Helper()
	if got, _ := os.ReadFile(filepath.Join(u.dir, name)); string(got) != want {
		u.t.Errorf("%s holds %q, want %q", name, got, want)
	}
}

func (u *taskUser) sh(script string) string {
	u.t.Helper()
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir, cmd.Env = u.dir, u.Command().Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		u.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func (u *taskUser) killGateway() {
	u.t.Helper()
	var health api.Health
	if err := json.Unmarshal([]byte(u.Run("gateway", "status", "--json")), &health); err != nil {
		u.t.Fatal(err)
	}
	_ = syscall.Kill(health.PID, syscall.SIGKILL)
	testkit.Eventually(u.t, "the gateway to die", func() bool { return run(u.Command("gateway", "status")).code != 0 })
}

func TestATaskRunsInTheWorkspaceAndIsFollowedUp(t *testing.T) {
	u := newTaskUser(t, agents.Scripted(t))
	writeData(t, u.Home, "USER.md", "# USER\n- Indent with tabs.\n")
	u.expect("There are no tasks", "list")
	u.expect("1", "add", "[[plan Look|Write]] [[say First I look.]] [[write 笔记.txt hi]] [[say It is **written**.]]")
	if got := u.do("wait", "1"); got != "It is **written**." {
		t.Errorf("the result is %q, want the final answer alone", got)
	}
	u.has("data/workspace/笔记.txt", "hi\n")
	for _, want := range []string{"completed", "Look", "First I look.", "笔记.txt", "It is **written**."} {
		u.expect(want, "show", "1")
	}
	u.try("undo", "1").expect(t, 1, "did not run in a git project")

	u.StopGateway()
	u.expect("((write 笔记.txt hi))", "follow", "1", "--wait", "[[history]]")
	u.expect("Indent with tabs.", "add", "--wait", "[[echo]]")
	u.expect("Indent with tabs.", "retry", "3", "--wait")
	if first, second := u.task(1), u.task(2); second.ParentID != first.ID || first.Unread() {
		t.Errorf("got %+v and %+v", first, second)
	}
}

func TestWrongTaskCallsSayWhatIsWrong(t *testing.T) {
	u := newTaskUser(t, agents.Scripted(t))
	u.try("add").expect(t, 2, "say what the task is to do")
	u.try("show").expect(t, 2, "name a task")
	u.try("cancel", "1", "2").expect(t, 2, "takes one task")
	u.try("show", "9").expect(t, 1, `there is no task "9"`)
	u.try("add", "--agent", "nobody", "x").expect(t, 1, `no agent called "nobody"`)
	u.try("add", "--project", "nowhere", "x").expect(t, 1, `no project or directory "nowhere"`)
	u.try("add", "--worktree", "x").expect(t, 1, "not a git project")
	u.try("approve").expect(t, 1, "no task is asking")
	run(with(u.Command("tasks", "add", "x"), "AGENT_PROTOCOL=")).expect(t, 1, "no coding agent is chosen")
	u.try("add", "--wait", "[[say Half.]] [[fail the disk is full]]").expect(t, 1, "the disk is full")
	u.try("cancel", "1").expect(t, 1, "already ended")
	if tasks := u.list(); len(tasks) != 1 || tasks[0].Result != "Half." {
		t.Errorf("got %+v", tasks)
	}
}

func TestAYesCoversOneRequestAndAllCoversOneTask(t *testing.T) {
	u := newTaskUser(t, agents.Scripted(t))
	u.do("add", "[[ask first]] [[ask second]] [[ask third]] [[ask fourth]]")
	u.untilAsked(1, "first")
	u.expect("needs you", "list")
	u.expect("first", "approve")
	u.do("reject", u.untilAsked(1, "second").ID)
	u.untilAsked(1, "third")
	u.do("approve", "1", "--all")
	u.do("wait", "1")

	u.do("follow", "1", "[[ask fifth]]")
	request := u.untilAsked(2, "fifth")
	u.try("wait", "--timeout", "300ms").expect(t, 1, "fifth")
	u.do("cancel", "2")
	u.try("approve", request.ID).expect(t, 1, "already cancelled")
	if task := u.task(2); task.Status != api.StatusCancelled || task.Unread() || task.Authorization != nil {
		t.Errorf("got %+v", task)
	}
}

func TestFourRunAtOnceAndASilentOneIsFlagged(t *testing.T) {
	u := newTaskUser(t, agents.Scripted(t), []string{"QWEN_AUDIO_AGENT_TASK_STALL_MS=1000"})
	for range 5 {
		u.do("add", "[[hang]]")
	}
	u.until(4, "a stall", func(task api.Task) bool { return task.Stalled })
	if fifth := u.task(5); fifth.Status != api.StatusQueued {
		t.Errorf("the fifth is %s", fifth.Status)
	}
	u.do("cancel", "2")
	u.untilDoing(5, "Working.")
}

func TestABurstOfUpdatesIsKeptWhole(t *testing.T) {
	words := strings.Fields(newTaskUser(t, agents.Scripted(t)).do("add", "--wait", "[[burst 20000]]"))
	if len(words) != 20000 || words[19999] != "19999" {
		t.Errorf("%d words came", len(words))
	}
}

func TestNothingIsLostWhenTheGatewayIsKilled(t *testing.T) {
	const key = "sk-not-for-any-file-0123456789"
	u := newTaskUser(t, agents.Scripted(t), []string{"ACP_API_KEY=" + key}).inProject("app", "a.txt", "old\n")
	u.expect("[REDACTED]", "add", "--wait", "[[env]]")
	pid, _ := strconv.Atoi(u.do("add", "--wait", "[[pid]]"))
	u.do("add", "[[write a.txt new]] [[hang]]")
	u.do("add", "[[write b.txt queued]]")
	u.untilDoing(3, "Working.")
	u.killGateway()
	testkit.Eventually(t, "the agent to go", func() bool { return !proc.Alive(pid) })
	if found := u.sh("grep -rl " + key + " ../data || true"); found != "" {
		t.Errorf("the key is in %s", found)
	}

	u.do("wait", "4")
	u.has("b.txt", "queued\n")
	if task := u.task(3); task.Status != api.StatusFailed || !task.Interrupted || task.Result != "Working." || !task.Unread() {
		t.Errorf("got %+v", task)
	}
	u.do("undo", "3")
	u.has("a.txt", "old\n")
	u.expect("((write a.txt new))", "follow", "3", "--wait", "[[history]]")
	u.has("a.txt", "old\n")
}

func TestAQueuedTaskKeepsItsPermissionModeOverARestart(t *testing.T) {
	u := newTaskUser(t, agents.Scripted(t), []string{"QWEN_AUDIO_AGENT_TASK_MAX_CONCURRENT=1"})
	u.do("add", "[[hang]]")
	u.do("add", "[[ask rm]]")
	u.untilDoing(1, "Working.")
	u.StopGateway()
	run(with(u.Command("tasks"), "QWEN_AUDIO_AGENT_BACKEND_PERMISSION_MODE=full")).expect(t, 0, "")
	u.untilAsked(2, "rm")
	u.expect("interrupted", "show", "1")
}

func TestAQueuedTaskKeepsItsToolchainOverARestart(t *testing.T) {
	u := newTaskUser(t, agents.Scripted(t), []string{"QWEN_AUDIO_AGENT_TASK_MAX_CONCURRENT=1"})
	u.do("add", "[[hang]]")
	run(with(u.command("tasks", "add", "[[env]]"), "VIRTUAL_ENV=/its/venv", "CONDA_PREFIX=")).expect(t, 0, "")
	u.untilDoing(1, "Working.")
	u.StopGateway()
	run(with(u.Command("tasks"), "VIRTUAL_ENV=/another/venv", "CONDA_PREFIX=/another/conda")).expect(t, 0, "")
	if env := u.do("wait", "2"); !strings.Contains(env, "VIRTUAL_ENV=/its/venv") || strings.Contains(env, "/another/") {
		t.Errorf("its variables were\n%s", env)
	}
}

func TestAForgetfulAgentIsToldWhatItsTaskFollows(t *testing.T) {
	u := newTaskUser(t, agents.Scripted(t, "forgetful"))
	u.do("add", "--wait", "count the lanterns")
	u.StopGateway()
	got := u.try("follow", "1", "--wait", "[[echo]]")
	if got.expect(t, 0, "could not restore"); !strings.Contains(got.out, "> request: count the lanterns") {
		t.Errorf("the agent was told %q", got.out)
	}
}
