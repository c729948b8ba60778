//go:build bench

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
)

// timeTask is from the start of the command to its printing the result.
func timeTask(home *testkit.Home, args ...string) time.Duration {
	began := time.Now()
	home.Run(append([]string{"tasks", "add", "--wait", "--json"}, args...)...)
	return time.Since(began)
}

func TestFourTasksAtOnce(t *testing.T) {
	measure := func(name string, settings []string) {
		home := testkit.NewHome(t, settings...)
		defer home.StopGateway()
		timeTask(home, "warm up")
		began := time.Now()
		for range 4 {
			home.Run("tasks", "add", "--json", "[[sleep 5s]]")
		}
		home.Run("tasks", "wait", "2", "3", "4", "5")
		series{time.Since(began)}.print("tasks: four of 5 s, " + name)
	}
	measure("scripted agent", agents.Scripted(t))
	if !testing.Short() {
		measure("OpenCode", agents.OpenCode(t, agents.NewModel(t)))
	}
}

func TestBurstOfUpdates(t *testing.T) {
	const updates = 20_000
	home := testkit.NewHome(t, agents.Scripted(t)...)
	took := timeTask(home, fmt.Sprintf("[[burst %d]]", updates))
	kept := len(strings.Fields(home.Run("tasks", "wait", "1")))
	fmt.Printf("%-46s %d kept, in %d ms\n", "tasks: a burst of 20,000 updates", kept, took.Milliseconds())
	if kept != updates {
		t.Errorf("%d updates were lost", updates-kept)
	}
}

// TestTaskCost takes turns between the homes, so that the machine's noise falls on all alike.
func TestTaskCost(t *testing.T) {
	empty, full := testkit.NewHome(t, agents.Scripted(t)...), testkit.NewHome(t, agents.Scripted(t)...)
	full.Run("config")
	must(t, os.WriteFile(filepath.Join(full.Dir, "data", "tasks.json"), taskFile(finished(10_000)), 0o600))
	project := t.TempDir()
	must(t, exec.Command("git", "init", "-q", project).Run())
	timeTask(empty, "warm up")
	timeTask(full, "warm up")

	var none, many, inGit series
	for n := range trials(100) {
		none, many = append(none, timeTask(empty, "at once")), append(many, timeTask(full, "at once"))
		inGit = append(inGit, timeTask(empty, "--project", project, fmt.Sprintf("[[write a.txt %d]]", n)))
	}
	none.print("tasks: add --wait, none finished before")
	many.print("tasks: add --wait, 10,000 finished before")
	inGit.print("tasks: add --wait, with git snapshots")

	full.StopGateway()
	began := time.Now()
	full.Run("tasks", "list")
	series{time.Since(began)}.print("tasks: list 10,000, with no gateway running")
}

func finished(count int) []string {
	tasks, now := make([]string, count), time.Now().UnixMilli()
	for n := range tasks {
		tasks[n] = fmt.Sprintf(`{"id":"work_%d","kind":"work","status":"completed","objective":"Upgrade the repository and run the tests",`+
			`"createdAt":%d,"completedAt":%[2]d,"result":%q,"notificationStatus":"delivered"}`, n, now, strings.Repeat("All tests pass. ", 25))
	}
	return tasks
}

func taskFile(tasks []string) []byte {
	return []byte(`{"version":1,"tasks":[` + strings.Join(tasks, ",") + `]}`)
}
