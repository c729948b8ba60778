//go:build unix

package doctor

import (
	"context"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

func inForeground(tty *os.File) bool {
	front, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	return err == nil && front == unix.Getpgrp()
}

// screenOf is where to write to the terminal that in reads, even if out is a file.
func screenOf(in, _ *os.File) *os.File { return in }

// readable uses select, since poll does not work on a terminal in macOS.
func readable(ctx context.Context, tty *os.File) bool {
	for fd := int(tty.Fd()); ctx.Err() == nil; {
		var waiting unix.FdSet
		waiting.Set(fd)
		if n, _ := unix.Select(fd+1, &waiting, nil, nil, new(unix.NsecToTimeval(int64(50*time.Millisecond)))); n > 0 {
			return true
		}
	}
	return false
}
