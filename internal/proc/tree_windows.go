package proc

import (
	"fmt"
	"os/exec"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A tree is a job object. No process can leave it, and all end when its handle closes, as it does when we die.
type tree struct {
	pid int

	mu  sync.Mutex
	job windows.Handle // invalid once released
}

func plantMarked(cmd *exec.Cmd) (*tree, error) { return plant(cmd) }

func plant(cmd *exec.Cmd) (*tree, error) {
	if err := quoteBatch(cmd); err != nil {
		return nil, err
	}
	addEssentials(cmd)
	LeaveTerminal(cmd)
	attributes(cmd).CreationFlags |= windows.CREATE_SUSPENDED // so that it starts nothing outside the job
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	t := &tree{pid: cmd.Process.Pid}
	if err := t.enclose(); err != nil {
		t.release()
		_, _ = cmd.Process.Kill(), cmd.Wait()
		return nil, fmt.Errorf("watch %s: %w", cmd.Path, err)
	}
	t.thaw()
	return t, nil
}

func (t *tree) enclose() (err error) {
	if t.job, err = windows.CreateJobObject(nil, nil); err != nil {
		return err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(t.job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(t.pid))
	if err != nil {
		return err
	}
	defer windows.CloseHandle(process)
	return windows.AssignProcessToJobObject(t.job, process)
}

func (t *tree) release() {
	t.mu.Lock()
	defer t.mu.Unlock()
	_ = windows.CloseHandle(t.job)
	t.job = windows.InvalidHandle
}

func (t *tree) kill() {
	t.mu.Lock()
	defer t.mu.Unlock()
	_ = windows.TerminateJobObject(t.job, 1)
}

// dismiss kills, since a process on another console cannot be asked to end.
func (t *tree) dismiss() { t.kill() }

func (t *tree) freeze() { t.callOnEach("NtSuspendProcess") }
func (t *tree) thaw()   { t.callOnEach("NtResumeProcess") }

func (t *tree) callOnEach(function string) {
	call := windows.NewLazySystemDLL("ntdll.dll").NewProc(function)
	for _, pid := range t.members() {
		if process, err := windows.OpenProcess(windows.PROCESS_SUSPEND_RESUME, false, uint32(pid)); err == nil {
			_, _, _ = call.Call(uintptr(process))
			_ = windows.CloseHandle(process)
		}
	}
}

func (t *tree) holds(pid int) bool { return slices.Contains(t.members(), uintptr(pid)) }

// Marked reports whether a process may come of a marked child. Only the holder of a job could rule that out.
func Marked(int) bool { return true }

func (t *tree) members() []uintptr {
	t.mu.Lock()
	defer t.mu.Unlock()
	for room := 64; ; room *= 2 {
		// A JOBOBJECT_BASIC_PROCESS_ID_LIST is two 32-bit counts, of the job's processes and of those listed, and then the ids.
		list := make([]uint32, 2+2*room)
		_ = windows.QueryInformationJobObject(t.job, windows.JobObjectBasicProcessIdList, uintptr(unsafe.Pointer(&list[0])), uint32(4*len(list)), nil)
		if int(list[0]) <= room {
			return unsafe.Slice((*uintptr)(unsafe.Pointer(&list[2])), list[1])
		}
	}
}
