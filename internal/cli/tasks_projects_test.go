package cli_test

import (
	"path/filepath"
	"testing"

	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit/agents"
)

func TestATaskInAProjectHasADiffAndCanBeUndone(t *testing.T) {
	u := newTaskUser(t, agents.Scripted(t)).inProject("我的 app", "a.txt", "old\n", "src/deep/b.txt", "b\n")
	nested := &taskUser{u.Home, t, filepath.Join(u.dir, "src", "deep")}
	nested.do("add", "--wait", "[[write a.txt new]] [[write c.txt made]]")
	u.has("a.txt", "new\n")
	u.expect("-old\n+new", "diff", "1")
	u.expect("2 files (+2 -1)", "show", "1")

	u.write("a.txt", "mine\n")
	u.try("undo", "1").expect(t, 1, "the same lines have changed since in a.txt")
	u.has("c.txt", "made\n")
	u.write("a.txt", "new\n")
	u.StopGateway()
	u.sh("git gc -q --prune=now")
	u.do("undo", "1")
	if status := u.sh("git status --porcelain"); status != "" {
		t.Errorf("git status says %q", status)
	}
	u.try("undo", "1").expect(t, 1, "already")
	u.expect("has undone", "follow", "1", "--wait", "[[echo]]")

	other := u.inProject("other", "x", "x")
	other.expect(u.dir, "add", "--wait", "--project", "我的App", "[[cwd]]")
	other.expect(nested.dir, "add", "--wait", "--project", "../我的 app/src/deep", "[[cwd]]")
}

func TestTwoEditsOfAProjectTakeTurnsUnlessOneGetsAWorktree(t *testing.T) {
	u := newTaskUser(t, agents.Scripted(t)).inProject("app", "a.txt", "old\n")
	u.do("add", "[[write a.txt half]] [[hang]]")
	u.untilDoing(1, "Working.")
	u.try("add", "[[write b.txt second]]").expect(t, 0, "it waits for task 1")
	u.do("add", "--read-only", "--wait", "look around")
	if waiting := u.task(2); waiting.Status != api.StatusQueued || waiting.WaitsFor != 1 {
		t.Fatalf("got %+v", waiting)
	}

	u.do("worktree", "2")
	u.do("wait", "2")
	u.expect("((write b.txt second))", "follow", "2", "--wait", "[[write c.txt third]] [[history]]")
	copied := &taskUser{u.Home, t, u.task(2).Worktree}
	copied.has("a.txt", "old\n")
	u.has("b.txt", "")
	u.try("apply", "2").expect(t, 1, "task 1 is at work")
	u.try("cancel", "1").expect(t, 0, "tasks undo 1")
	u.do("apply", "2")
	u.has("a.txt", "half\n")
	u.has("b.txt", "second\n")
	copied.has("b.txt", "")
	u.do("undo", "4")
	u.has("c.txt", "")

	u.do("add", "--worktree", "--wait", "[[write d.txt unwanted]]")
	u.do("discard", "5")
	u.try("apply", "5").expect(t, 1, "has no worktree")
	if left := u.sh("git status --porcelain; git worktree list | sed 1d"); left != " M a.txt\n?? b.txt\n" {
		t.Errorf("git says %q", left)
	}
}

func TestEditsAfterACrashAreNotUndoneWithTheTask(t *testing.T) {
	u := newTaskUser(t, agents.Scripted(t)).inProject("app", "a.txt", "old\n")
	u.do("add", "[[write a.txt new]] [[hang]]")
	u.untilDoing(1, "Working.")
	u.killGateway()
	u.sh("echo mine > b.txt; touch -t 209901010000 b.txt")
	u.try("undo", "1").expect(t, 1, "may hold your own edits")
	u.has("b.txt", "mine\n")
}

func TestOurOwnFilesAreNoPartOfATasksDiff(t *testing.T) {
	u := newTaskUser(t, agents.Scripted(t))
	u.sh("git init -q")
	u.expect(`"changes":{"files":1,`, "add", "--wait", "--json", "[[write a.txt new]]")
}

func TestAnUndoThatTookTheUsersOwnEditsCanBeTakenBack(t *testing.T) {
	u := newTaskUser(t, agents.Scripted(t)).inProject("app", "a.txt", "old\n", "b.txt", "1\n2\n3\n4\n")
	u.do("add", "[[write a.txt new]] [[hang]]")
	u.untilDoing(1, "Working.")
	u.write("b.txt", "mine\n2\n3\n4\n")
	u.write("notes.txt", "mine\n")
	u.do("cancel", "1")
	u.try("redo", "1").expect(t, 1, "is not undone")
	u.try("undo", "1").expect(t, 0, "`qwenaudio tasks redo 1`")
	u.has("notes.txt", "")

	u.write("b.txt", "1\n2\n3\nlater\n")
	u.StopGateway()
	u.sh("git gc -q --prune=now")
	u.do("redo", "1")
	u.has("a.txt", "new\n")
	u.has("b.txt", "mine\n2\n3\nlater\n")
	u.has("notes.txt", "mine\n")

	u.hears("redo", "undo that", "manage_agent_task", `{"action":"undo"}`)
	u.has("notes.txt", "")
	u.say("no, bring it back", "manage_agent_task", `{"action":"redo"}`)
	u.has("notes.txt", "mine\n")
}

func TestWorkMeantForAWorktreeStaysOutOfTheProjectAndIsNotLost(t *testing.T) {
	u := newTaskUser(t, agents.Scripted(t)).inProject("app", "a.txt", "old\n")
	u.do("add", "--worktree", "--wait", "[[write a.txt new]]")
	u.do("discard", "1")
	u.do("wait", u.do("retry", "1"))
	u.has("a.txt", "old\n")

	copied := &taskUser{u.Home, t, u.task(2).Worktree}
	if copied.dir == "" {
		t.Fatal("the retry has no worktree")
	}
	copied.sh("git init -q lib && echo code > lib/main.c")
	u.try("apply", "2").expect(t, 1, "lib/")
	copied.has("lib/main.c", "code\n")

	u.do("redo", "1")
	u.has("a.txt", "new\n")
}

func TestAProjectIsTheSameThroughALinkOrASubdirectory(t *testing.T) {
	home := newTaskUser(t, agents.Scripted(t))
	u := home.inProject("app", "src/a.txt", "old\n")
	home.sh("ln -s app/src link")
	u.do("add", "[[hang]]")
	(&taskUser{u.Home, t, filepath.Join(home.dir, "link")}).try("add", "two").expect(t, 0, "it waits for task 1")
	home.try("add", "--project", "link", "three").expect(t, 0, "it waits for task 2")
}
