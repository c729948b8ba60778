package footprint

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// unmapProgram lets go of the program's read-only pages, which come back from the disk's cache as they are used.
// Linux may map them 2 MiB at a time, so that the packages' initialisers alone bring in the whole binary.
func unmapProgram() {
	program, _ := os.Executable()
	mappings, _ := os.ReadFile("/proc/self/smaps")
	for _, region := range untouched(string(mappings), program) {
		for _, advice := range []uintptr{unix.MADV_NOHUGEPAGE, unix.MADV_DONTNEED} {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, region.from, region.to-region.from, advice) // if it is refused, the pages stay
		}
	}
}

type region struct{ from, to uintptr }

// untouched lists the read-only mappings of file that are still as on the disk.
// The loader's relocations and a debugger's breakpoints are in private copies, which must not be dropped.
func untouched(smaps, file string) (regions []region) {
	var current *region
	for line := range strings.Lines(smaps) {
		name, rest, _ := strings.Cut(line, " ")
		switch {
		case !strings.HasSuffix(name, ":"):
			if current = nil; strings.HasPrefix(rest, "r-") && strings.HasSuffix(rest, " "+file+"\n") {
				current = new(region)
				_, _ = fmt.Sscanf(name, "%x-%x", &current.from, &current.to)
			}
		case current != nil && name == "Anonymous:" && strings.TrimSpace(rest) == "0 kB":
			regions = append(regions, *current)
		}
	}
	return regions
}
