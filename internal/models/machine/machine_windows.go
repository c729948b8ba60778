package machine

import (
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

func memory() int64 {
	var status struct { // MEMORYSTATUSEX
		size, _ uint32
		total   uint64
		_       [6]uint64
	}
	status.size = uint32(unsafe.Sizeof(status))
	_, _, _ = windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx").Call(uintptr(unsafe.Pointer(&status)))
	return int64(status.total)
}

// gpu looks for the library that NVIDIA's driver installs. AMD's is there with built-in graphics too, so it tells nothing.
func gpu() GPU {
	if _, err := os.Stat(filepath.Join(os.Getenv("SYSTEMROOT"), "System32", "nvcuda.dll")); err == nil {
		return NVIDIA
	}
	return NoGPU
}

// FreeSpace is how many more bytes fit on the disk that holds dir.
func FreeSpace(dir string) (int64, error) {
	name, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return 0, err
	}
	var free uint64
	err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	return int64(free), err
}
