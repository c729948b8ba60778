package machine

import (
	"io/fs"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// minVideoMemory tells a graphics card from a processor's built-in graphics, which ROCm mostly cannot use.
const minVideoMemory = 3 << 30

func memory() int64 {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info)
	return int64(info.Totalram) * int64(info.Unit)
}

func gpu() GPU { return gpuIn(os.DirFS("/")) }

func gpuIn(root fs.FS) GPU {
	exists := func(path string) bool {
		_, err := fs.Stat(root, path)
		return err == nil
	}
	if exists("dev/nvidiactl") || exists("usr/lib/wsl/lib/libcuda.so.1") {
		return NVIDIA
	}
	if !exists("dev/kfd") {
		return NoGPU
	}
	cards, _ := fs.Glob(root, "sys/class/drm/card*/device/mem_info_vram_total")
	for _, card := range cards {
		text, _ := fs.ReadFile(root, card)
		if size, _ := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); size >= minVideoMemory {
			return AMD
		}
	}
	return NoGPU
}
