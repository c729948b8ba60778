package machine

import (
	"runtime"

	"golang.org/x/sys/unix"
)

func memory() int64 {
	size, _ := unix.SysctlUint64("hw.memsize")
	return int64(size)
}

func gpu() GPU {
	if runtime.GOARCH == "arm64" {
		return Apple
	}
	return NoGPU
}
