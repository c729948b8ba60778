//go:build unix

package portaudio

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// RedirectStderr points the process's standard error at to, until restore is
// called. ALSA, JACK and PortAudio write there at any time, and no handler
// catches it all. original is the former standard error; restore closes it.
func RedirectStderr(to *os.File) (original *os.File, restore func(), err error) {
	saved, err := unix.FcntlInt(uintptr(unix.Stderr), unix.F_DUPFD_CLOEXEC, unix.Stderr+1)
	if err != nil {
		return nil, nil, fmt.Errorf("keep standard error: %w", err)
	}
	original = os.NewFile(uintptr(saved), os.Stderr.Name())
	if err := unix.Dup2(int(to.Fd()), unix.Stderr); err != nil {
		_ = original.Close()
		return nil, nil, fmt.Errorf("redirect standard error: %w", err)
	}
	return original, func() {
		_ = unix.Dup2(int(original.Fd()), unix.Stderr)
		_ = original.Close()
	}, nil
}
