//go:build unix

package proc

import (
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// runaway starts a marked child whose own command, deaf to SIGTERM, leaves both its parent and its group.
func runaway() {
	cmd := exec.Command(os.Args[0])
	cmd.Env, cmd.Stdout = append(os.Environ(), "PROC_TEST_ROLE=agent"), os.Stdout
	started, _ := cmd.StdinPipe()
	if child, err := StartMarked(cmd); err == nil {
		started.Close()
		_ = child.Wait()
	}
}

func playAgent() {
	_, _ = os.Stdin.Read(make([]byte, 1)) // until the guard is in place
	cmd := exec.Command("/bin/sh", "-c", "trap '' TERM; sleep 600 & echo up")
	cmd.Stdout, cmd.SysProcAttr = os.Stdout, &syscall.SysProcAttr{Setsid: true}
	_ = cmd.Run()
	_ = exec.Command("sleep", "600").Run()
}

func TestARunawayCommandDoesNotOutliveAKilledParent(t *testing.T) { killParent(t, "gateway") }
