// Package proc runs child processes that cannot outlive their parent.
package proc

import (
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// A Child is a running process together with everything that it starts.
type Child struct {
	tree *tree
	done chan struct{}
	err  error // written before done closes

	mu     sync.Mutex
	pauses int
}

// Start runs cmd in a process group of its own, or on Windows a job. The group ends when cmd exits,
// when Stop is called, or when this process dies. Do not call cmd.Wait.
func Start(cmd *exec.Cmd) (*Child, error) { return start(cmd, plant) }

// StartMarked is Start for a program whose commands leave its process group, as those of
// coding agents do. They end with it all the same.
func StartMarked(cmd *exec.Cmd) (*Child, error) { return start(cmd, plantMarked) }

func start(cmd *exec.Cmd, plant func(*exec.Cmd) (*tree, error)) (*Child, error) {
	cmd.WaitDelay = time.Second // a grandchild may hold cmd's pipes open
	tree, err := plant(cmd)
	if err != nil {
		return nil, err
	}
	child := &Child{tree: tree, done: make(chan struct{})}
	go func() {
		child.err = cmd.Wait()
		tree.release()
		close(child.done)
	}()
	return child, nil
}

// PID is the child's process id, and also its group's.
func (c *Child) PID() int { return c.tree.pid }

// Began reports whether a process is the child, or was started by it, however indirectly.
func (c *Child) Began(pid int) bool { return c.tree.holds(pid) }

// Done closes once the child has exited.
func (c *Child) Done() <-chan struct{} { return c.done }

// Wait blocks until the child has exited, and reports how.
func (c *Child) Wait() error {
	<-c.done
	return c.err
}

// Stop asks the group to end, kills it after grace, and waits for the child.
func (c *Child) Stop(grace time.Duration) {
	c.ifRunning(c.tree.dismiss)
	select {
	case <-c.done:
	case <-time.After(grace):
		c.ifRunning(c.tree.kill)
		<-c.done
	}
}

// Pause freezes the group until every pause has been resumed.
func (c *Child) Pause() (resume func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pauses++; c.pauses == 1 {
		c.ifRunning(c.tree.freeze)
	}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.pauses--; c.pauses == 0 {
			c.ifRunning(c.tree.thaw)
		}
	}
}

func (c *Child) ifRunning(act func()) {
	select {
	case <-c.done: // the id may be someone else's by now
	default:
		act()
	}
}

// Detach runs cmd so that it outlives this process and its terminal.
// The channel reports an exit that happens while we still run.
func Detach(cmd *exec.Cmd) (<-chan error, error) {
	LeaveTerminal(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	return exited, nil
}

// IsPath tells a program's path from its bare name.
func IsPath(program string) bool { return strings.Contains(filepath.ToSlash(program), "/") }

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
