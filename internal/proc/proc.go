// Package proc runs child processes that cannot outlive their parent.
package proc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// guardScript ends process group $1 once its standard input closes, which the
// kernel does for us even after kill -9. Linux's parent-death signal would miss
// grandchildren, and macOS has none.
const guardScript = `read -r _; kill -s TERM -- "-$1" && sleep 2 && kill -s KILL -- "-$1"`

// A Child is a running process together with everything that it starts.
type Child struct {
	pid  int
	mark string // see StartMarked
	done chan struct{}
	err  error // written before done closes

	mu     sync.Mutex
	pauses int
}

// Start runs cmd in a process group of its own. The group ends when cmd exits,
// when Stop is called, or when this process dies. Do not call cmd.Wait.
func Start(cmd *exec.Cmd) (*Child, error) { return start(cmd, guardScript, "") }

func start(cmd *exec.Cmd, script, mark string) (*Child, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.WaitDelay = time.Second // a grandchild may hold cmd's pipes open
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	child := &Child{pid: cmd.Process.Pid, mark: mark, done: make(chan struct{})}
	guard, lifeline, err := startGuard(script, child.pid, mark)
	if err != nil {
		child.signal(syscall.SIGKILL)
		_ = cmd.Wait()
		return nil, fmt.Errorf("watch %s: %w", cmd.Path, err)
	}
	go func() {
		child.err = cmd.Wait()
		child.signal(syscall.SIGKILL)
		if mark == "" { // nothing is left for it to find
			_ = guard.Process.Kill()
		}
		_ = lifeline.Close()
		_ = guard.Wait()
		close(child.done)
	}()
	return child, nil
}

func startGuard(script string, group int, mark string) (*exec.Cmd, io.Closer, error) {
	guard := exec.Command("/bin/sh", "-c", script, "qwenaudio-guard", strconv.Itoa(group), mark)
	guard.Env = []string{"PATH=" + os.Getenv("PATH") + ":/usr/bin:/bin"}
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // out of reach of the terminal's Ctrl-C
	lifeline, err := guard.StdinPipe()
	if err != nil {
		return nil, nil, err
	}
	return guard, lifeline, guard.Start()
}

// PID is the child's process id, and also its group's.
func (c *Child) PID() int { return c.pid }

// Done closes once the child has exited.
func (c *Child) Done() <-chan struct{} { return c.done }

// Wait blocks until the child has exited, and reports how.
func (c *Child) Wait() error {
	<-c.done
	return c.err
}

// Stop asks the group to end, kills it after grace, and waits for the child.
func (c *Child) Stop(grace time.Duration) {
	c.signal(syscall.SIGTERM)
	c.signal(syscall.SIGCONT)
	select {
	case <-c.done:
	case <-time.After(grace):
		c.signal(syscall.SIGKILL)
		<-c.done
	}
}

// Pause freezes the group until every pause has been resumed.
func (c *Child) Pause() (resume func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pauses++
	c.signal(syscall.SIGSTOP)
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.pauses--; c.pauses == 0 {
			c.signal(syscall.SIGCONT)
		}
	}
}

func (c *Child) signal(signal syscall.Signal) {
	select {
	case <-c.done: // the id may be someone else's by now
	default:
		_ = syscall.Kill(-c.pid, signal)
	}
}

// Detach runs cmd in a session of its own, so that it outlives this process
// and its terminal. The channel reports an exit that happens while we still run.
func Detach(cmd *exec.Cmd) (<-chan error, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	return exited, nil
}

// LookPath is exec.LookPath on another PATH than ours, and empty for failure. The current directory never counts.
func LookPath(name, pathList string) string {
	if filepath.IsAbs(name) {
		path, _ := exec.LookPath(name)
		return path
	}
	for _, dir := range filepath.SplitList(pathList) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return path
		}
	}
	return ""
}

// Alive reports whether a process with this id exists, whoever owns it.
func Alive(pid int) bool {
	if pid <= 0 {
		return false
	}
	err := syscall.Kill(pid, 0)
	return err == nil || errors.Is(err, syscall.EPERM)
}
