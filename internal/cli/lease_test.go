package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
)

const taskPath = "QWEN_AUDIO_AGENT_TASK_STATE_PATH="

func TestARunningNodeEditionKeepsItsTaskFile(t *testing.T) {
	theirs := testkit.NewHome(t)
	serveNode(t, theirs)
	run(theirs.Command("tasks")).expect(t, 1, "another program's gateway")
	run(testkit.NewHome(t, taskPath+dataFile(theirs, "tasks.json")).Command("tasks")).expect(t, 1, "another gateway keeps its tasks in")
	writeData(t, theirs, "config.env", taskPath+filepath.Join(theirs.Dir, "elsewhere.json"))
	run(testkit.NewHome(t, "QWAUDIO_DATA_DIR="+dataFile(theirs, "")).Command("tasks")).expect(t, 1, "another gateway keeps its tasks in")

	var lease struct{ PID int }
	if err := json.Unmarshal([]byte(contentOf(theirs, "gateway.lock")), &lease); err != nil {
		t.Fatal(err)
	}
	_ = syscall.Kill(lease.PID, syscall.SIGSTOP) // as Ctrl-Z would
	writeData(t, theirs, "config.env", "")
	run(theirs.Command("tasks")).expect(t, 1, "another program's gateway")
	_ = syscall.Kill(lease.PID, syscall.SIGKILL)
}

func TestNoOtherGatewayStartsOnOurTaskFile(t *testing.T) {
	theirs := testkit.NewHome(t)
	serve(t, testkit.NewHome(t, taskPath+dataFile(theirs, "tasks.json")))
	run(theirs.Command("tasks")).expect(t, 1, "another gateway keeps its tasks in")
	node := inNode(t, theirs, filepath.Join(nodePackage(t), "server", "src", "index.mjs"))
	if err := node.Start(); err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(testkit.Patience, func() { _ = node.Process.Kill() }).Stop()
	if _ = node.Wait(); node.ProcessState.ExitCode() != 1 {
		t.Errorf("the Node edition ended with %v", node.ProcessState)
	}
}

func TestAWriterThatTakesNoLockCostsNobodyATask(t *testing.T) {
	home := testkit.NewHome(t, agents.Scripted(t)...)
	serve(t, home)
	home.Run("tasks", "add", "--wait", "Ours [[say Done.]]")
	testkit.Eventually(t, "tasks.json to be whole", func() bool { return contentOf(home, "tasks.d/journal.jsonl") == "" })
	foreign := fmt.Sprintf(`{"version":1,"tasks":[{"id":"work_1","kind":"work","status":"completed","objective":"Theirs","createdAt":%d,"completedAt":%[1]d}]}`, time.Now().UnixMilli())
	writeData(t, home, "tasks.json", foreign)
	home.Run("tasks", "add", "--wait", "Later [[say Done.]]")
	home.StopGateway()
	if got := contentOf(home, "tasks.json"); got != foreign {
		t.Errorf("their file became %s", got)
	}
	holdsAll(t, home.Run("tasks"), "Ours", "Theirs", "Later")
}

func TestALeaseFromJustBeforeARebootDoesNotBlock(t *testing.T) {
	home := testkit.NewHome(t)
	origin := serve(t, home)
	home.StopGateway()
	writeData(t, home, "gateway.lock", fmt.Sprintf(`{"instanceId":"node","pid":%d,"state":"ready","origin":%q,"startedAt":%q,"heartbeatAt":%[3]q}`,
		os.Getpid(), origin, time.Now().Format(time.RFC3339)))
	home.Run("tasks")
}
