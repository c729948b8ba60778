package proc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

const passedVariable = "QWAUDIO_HANDLE_"

func attributes(cmd *exec.Cmd) *syscall.SysProcAttr {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	return cmd.SysProcAttr
}

// LeaveTerminal gives cmd a hidden console. With none at all, each of its children would open a window.
func LeaveTerminal(cmd *exec.Cmd) { attributes(cmd).CreationFlags |= windows.CREATE_NO_WINDOW }

// Dismiss ends a process, and lets it tidy up where the system has a way to.
func Dismiss(process *os.Process) { _ = process.Kill() }

// Alive reports whether a process with this id exists, whoever owns it.
func Alive(pid int) bool {
	process, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return errors.Is(err, windows.ERROR_ACCESS_DENIED)
	}
	defer windows.CloseHandle(process)
	state, _ := windows.WaitForSingleObject(process, 0)
	return state != windows.WAIT_OBJECT_0
}

// Words splits a command line as the system's shell would, and expands nothing.
func Words(line string) ([]string, error) {
	return windows.DecomposeCommandLine(strings.TrimSpace(line))
}

// Pass gives a child files besides the standard three. They must be inheritable, as pipes are.
func Pass(cmd *exec.Cmd, files ...*os.File) {
	system := attributes(cmd)
	for index, file := range files {
		system.AdditionalInheritedHandles = append(system.AdditionalInheritedHandles, syscall.Handle(file.Fd()))
		cmd.Env = append(cmd.Environ(), fmt.Sprintf("%s%d=%d", passedVariable, index, file.Fd()))
	}
}

// Passed is one of the files that our parent gave to Pass.
func Passed(index int) *os.File {
	handle, _ := strconv.Atoi(os.Getenv(passedVariable + strconv.Itoa(index))) // with none, reading fails
	return os.NewFile(uintptr(handle), "passed")
}
