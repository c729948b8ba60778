//go:build unix

package machine

import "golang.org/x/sys/unix"

// FreeSpace is how many more bytes fit on the disk that holds dir.
func FreeSpace(dir string) (int64, error) {
	var disk unix.Statfs_t
	err := unix.Statfs(dir, &disk)
	return int64(disk.Bavail * uint64(disk.Bsize)), err
}
