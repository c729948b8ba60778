//go:build unix

package proc

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// guardScript ends process group $1 once its standard input closes, which the
// kernel does for us even after kill -9. Linux's parent-death signal would miss
// grandchildren, and macOS has none.
const guardScript = `read -r _; kill -s TERM -- "-$1" && sleep 2 && kill -s KILL -- "-$1"`

const markPrefix = "QWAUDIO_CHILD_"

// sweepScript is guardScript for a marked child: besides group $1, it ends each process
// that has variable $2, and the group that it leads. It looks again as it goes, since they may fork.
const sweepScript = `mark=$2
marked() { ` + listMarked + `; }
signal() { for pid in $2; do kill -s "$1" -- "-$pid" || kill -s "$1" "$pid"; done; }
read -r _
kill -s TERM -- "-$1"
signal TERM "$(marked)"
for _ in 1 2 3 4 5 6 7 8 9 10; do [ -n "$(marked)" ] && sleep 0.2 || break; done
kill -s KILL -- "-$1"
for _ in 1 2 3; do left=$(marked); [ -n "$left" ] || break; signal KILL "$left"; done`

// A tree is a process group, and the shell that ends it if we die.
type tree struct {
	pid      int
	mark     string // a variable that those who leave the group still inherit
	guard    *exec.Cmd
	lifeline io.Closer
}

func plant(cmd *exec.Cmd) (*tree, error) { return plantGuarded(cmd, guardScript, "") }

func plantMarked(cmd *exec.Cmd) (*tree, error) {
	mark := markPrefix + rand.Text()
	cmd.Env = append(cmd.Environ(), mark+"=1")
	return plantGuarded(cmd, sweepScript, mark)
}

func plantGuarded(cmd *exec.Cmd, script, mark string) (*tree, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	t := &tree{pid: cmd.Process.Pid, mark: mark}
	if err := t.startGuard(script); err != nil {
		t.kill()
		_ = cmd.Wait()
		return nil, fmt.Errorf("watch %s: %w", cmd.Path, err)
	}
	return t, nil
}

func (t *tree) startGuard(script string) (err error) {
	t.guard = exec.Command("/bin/sh", "-c", script, "qwenaudio-guard", strconv.Itoa(t.pid), t.mark)
	t.guard.Env = []string{"PATH=" + os.Getenv("PATH") + ":/usr/bin:/bin"}
	t.guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // out of reach of the terminal's Ctrl-C
	if t.lifeline, err = t.guard.StdinPipe(); err != nil {
		return err
	}
	return t.guard.Start()
}

// release ends what the child has left behind.
func (t *tree) release() {
	t.kill()
	if t.mark == "" { // nothing is left for it to find
		_ = t.guard.Process.Kill()
	}
	_ = t.lifeline.Close()
	_ = t.guard.Wait()
}

func (t *tree) holds(pid int) bool {
	for ; pid > 1; pid = parentOf(pid) {
		if pid == t.pid || t.mark != "" && bytes.Contains(environmentOf(pid), []byte(t.mark+"=1")) {
			return true
		}
	}
	return false
}

// Marked reports whether a process may come of a marked child, whoever started that.
// If this process does too, as in tests that a coding agent runs, there is no one to keep apart.
func Marked(pid int) bool { return pid == 0 || inheritsMark(pid) && !inheritsMark(os.Getpid()) }

func inheritsMark(pid int) bool {
	for ; pid > 1; pid = parentOf(pid) {
		if bytes.Contains(environmentOf(pid), []byte(markPrefix)) {
			return true
		}
	}
	return false
}

func (t *tree) dismiss() {
	t.signal(syscall.SIGTERM)
	t.thaw()
}

func (t *tree) kill()   { t.signal(syscall.SIGKILL) }
func (t *tree) freeze() { t.signal(syscall.SIGSTOP) }
func (t *tree) thaw()   { t.signal(syscall.SIGCONT) }

func (t *tree) signal(signal syscall.Signal) { _ = syscall.Kill(-t.pid, signal) }
