package proc

import "golang.org/x/sys/unix"

// The pattern is spelt so that grep does not find itself.
const listMarked = `ps -axEww -o pid= -o command= | grep "${mark}[=]1" | awk '{print $1}'`

func parentOf(pid int) int {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return 0
	}
	return int(info.Eproc.Ppid)
}

func environmentOf(pid int) []byte {
	argumentsAndEnvironment, _ := unix.SysctlRaw("kern.procargs2", pid)
	return argumentsAndEnvironment
}
