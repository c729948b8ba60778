//go:build unix

package proc

import (
	"errors"
	"os"
	"os/exec"
	"syscall"

	"github.com/kballard/go-shellquote"
)

// LeaveTerminal has cmd start in a session of its own.
func LeaveTerminal(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// Dismiss ends a process, and lets it tidy up where the system has a way to.
func Dismiss(process *os.Process) { _ = process.Signal(syscall.SIGTERM) }

// Alive reports whether a process with this id exists, whoever owns it.
func Alive(pid int) bool {
	if pid <= 0 {
		return false
	}
	err := syscall.Kill(pid, 0)
	return err == nil || errors.Is(err, syscall.EPERM)
}

// Words splits a command line as the system's shell would, and expands nothing.
func Words(line string) ([]string, error) { return shellquote.Split(line) }

// Pass gives a child files besides the standard three.
func Pass(cmd *exec.Cmd, files ...*os.File) { cmd.ExtraFiles = files }

// Passed is one of the files that our parent gave to Pass.
func Passed(index int) *os.File { return os.NewFile(uintptr(3+index), "passed") }
