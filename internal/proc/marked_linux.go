package proc

import (
	"bytes"
	"fmt"
	"os"
)

const listMarked = `grep -lsF "$mark=1" /proc/[0-9]*/environ | cut -d/ -f3`

func parentOf(pid int) (parent int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	var state string
	_, _ = fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent) // the name before it may hold anything
	return parent
}

func environmentOf(pid int) []byte {
	environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	return environment
}
