//go:build unix

package recall

import (
	"os"

	"golang.org/x/sys/unix"
)

func statIn(folder *os.File, name string) (_ fileStat, regular bool) {
	var stat unix.Stat_t
	err := unix.Fstatat(int(folder.Fd()), name, &stat, 0)
	return fileStat{stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano()}, err == nil && stat.Mode&unix.S_IFMT == unix.S_IFREG
}
