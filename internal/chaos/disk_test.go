//go:build linux

package chaos

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"

	"golang.org/x/sys/unix"

	"qwenaudio/internal/testkit"
)

const diskBytes = 128 << 20

// limitFiles is a full disk that needs no privilege: a write that would take a file past size stops there, and fails.
func (m *machine) limitFiles(size int64) (lift func()) {
	m.fileLimit.Store(&size)
	setFileLimit(uint64(size))
	return func() {
		m.fileLimit.Store(nil)
		setFileLimit(unix.RLIM_INFINITY)
	}
}

// liftAgain frees what was launched as the limit was lifted, or by a command that had begun under it.
func (*round) liftAgain() { setFileLimit(unix.RLIM_INFINITY) }

func setFileLimit(limit uint64) {
	for _, p := range ours(ofTheProduct) {
		_ = unix.Prlimit(p.pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: limit, Max: unix.RLIM_INFINITY}, nil) // it may have ended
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
	if err := unix.Mount("tmpfs", m.data(), "tmpfs", 0, fmt.Sprint("mode=700,size=", diskBytes)); err != nil {
		return err
	}
	m.Cleanup(func() { must(m.T, unix.Unmount(m.data(), unix.MNT_DETACH)) })
	return nil
}

// fillDisk follows mountDisk. It shrinks the disk until only so many bytes are free.
func (m *machine) fillDisk(spare int64) (empty func()) {
	resize := func(size int64) error {
		return unix.Mount("tmpfs", m.data(), "tmpfs", unix.MS_REMOUNT, fmt.Sprint("size=", size))
	}
	testkit.Eventually(m, "the disk to fill", func() bool { // the product may write between the two calls
		var disk unix.Statfs_t
		must(m.T, unix.Statfs(m.data(), &disk))
		return resize(int64(disk.Blocks-disk.Bfree)*disk.Bsize+spare) == nil
	})
	return func() { must(m.T, resize(diskBytes)) }
}
