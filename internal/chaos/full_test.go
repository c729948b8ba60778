//go:build linux

package chaos

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit"
)

func (m *machine) killGateway() {
	for _, p := range ours(isGateway) {
		p.signal(syscall.SIGKILL)
	}
	testkit.Eventually(m, "the gateway to end", func() bool { return len(ours(isGateway)) == 0 })
}

func (m *machine) wantRefused(cause string, args ...string) {
	m.Helper()
	if _, err := m.run(args...); err == nil || !strings.Contains(err.Error(), cause) {
		m.Errorf("%.60v: want a refusal with %q, got %.300v", args, cause, err)
	}
}

func TestAFullDiskHoldsBackResultsAndRefusesChanges(t *testing.T) {
	m := newMachine(t)
	gate := filepath.Join(t.TempDir(), "gate")
	m.home.Run("schedule", "add", "--in", "2d", "water the plants")
	m.home.Run("tasks", "add", "[[wait "+gate+"]] [[say All done.]]")
	testkit.Eventually(t, "the agent", func() bool { return len(ours(isAgent)) > 0 })

	lift := m.limitFiles(0)
	m.wantRefused("could not be saved", "schedule", "cancel", "1")
	m.wantRefused("could not be saved", "schedule", "pause", "1")
	m.wantRefused("could not be saved", "tasks", "add", "more")
	must(t, os.WriteFile(gate, nil, 0o600))
	testkit.Eventually(t, "the agent's answer", func() bool { return m.tasks()[0].Result != "" })
	if status, health := m.tasks()[0].Status, m.home.Run("gateway", "status", "--json"); status != api.StatusRunning || !strings.Contains(health, "could not be saved") {
		t.Errorf("a task whose result is not on disk is %s, and the gateway says %s", status, health)
	}

	lift()
	if result := m.home.Run("tasks", "wait", "2"); !strings.Contains(result, "All done.") {
		t.Errorf("the result is %q", result)
	}
	if health := m.home.Run("gateway", "status", "--json"); strings.Contains(health, "could not be saved") {
		t.Errorf("the warning has stayed: %s", health)
	}
	m.killGateway()
	if tasks := m.tasks(); len(tasks) != 2 || tasks[0].Status != api.StatusCompleted || tasks[1].State() != api.StatusScheduled {
		t.Errorf("after a crash: %+v", tasks)
	}
}

func TestTheGatewayStartsOnAFullDisk(t *testing.T) {
	m := newMachine(t)
	m.home.Run("schedule", "add", "--in", "2d", "water the plants")
	m.home.StopGateway()
	defer m.limitFiles(0)()
	for want, args := range map[string][]string{"water the plants": {"schedule", "list"}, "how can I help": {"ask", "Hello"}} {
		if printed, err := m.run(args...); !strings.Contains(printed, want) {
			t.Errorf("%v printed %q (%v)", args, printed, err)
		}
	}
}

func TestAHistoryWhoseFirstLineDidNotFitStillWorks(t *testing.T) {
	m := newMachine(t)
	m.home.Run("config")
	lift := m.limitFiles(20)
	m.wantRefused("too large", "memory", "add", "Likes tea")
	lift()
	m.home.Run("memory", "add", "Likes tea")
}
