//go:build linux

package chaos

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// limitFiles is a full disk that needs no privilege: a write that would take a file past size stops there, and fails.
func (m *machine) limitFiles(size int64) (lift func()) {
	set := func(limit uint64) {
		for _, p := range ours(ofTheProduct) {
			_ = unix.Prlimit(p.pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: limit, Max: unix.RLIM_INFINITY}, nil) // it may have ended
		}
	}
	m.fileLimit.Store(&size)
	set(uint64(size))
	return func() {
		m.fileLimit.Store(nil)
		set(unix.RLIM_INFINITY)
		set(unix.RLIM_INFINITY) // for what was forked meanwhile
	}
}

// limited has a command begin under the present limit.
func (m *machine) limited(cmd *exec.Cmd) *exec.Cmd {
	if size := m.fileLimit.Load(); size != nil {
		cmd.Args = append([]string{"prlimit", "--fsize=" + strconv.FormatInt(*size, 10) + ":"}, cmd.Args...)
		cmd.Path, cmd.Err = exec.LookPath("prlimit")
	}
	return cmd
}

// mountDisk gives the data directory a small file system of its own, where that is allowed.
func (m *machine) mountDisk() error {
	must(m.T, os.MkdirAll(m.data(), 0o700))
	if err := unix.Mount("tmpfs", m.data(), "tmpfs", 0, "size=128m,mode=700"); err != nil {
		return err
	}
	m.Cleanup(func() { must(m.T, unix.Unmount(m.data(), unix.MNT_DETACH)) })
	return nil
}

// fillDisk follows mountDisk, and leaves so many bytes free.
func (m *machine) fillDisk(spare int64) (empty func()) {
	var disk unix.Statfs_t
	must(m.T, unix.Statfs(m.data(), &disk))
	filler, err := os.Create(filepath.Join(m.data(), "filler"))
	must(m.T, err)
	defer filler.Close()
	for size := int64(disk.Bavail)*disk.Bsize - spare; size > 0 && unix.Fallocate(int(filler.Fd()), 0, 0, size) != nil; {
		size -= disk.Bsize // the product has written meanwhile
	}
	return func() { must(m.T, os.Remove(filler.Name())) }
}
