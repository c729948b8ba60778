package portaudio

import "os"

// RedirectStderr leaves standard error as it is: the sound systems of Windows write nothing there.
func RedirectStderr(*os.File) (original *os.File, restore func(), err error) {
	return os.Stderr, func() {}, nil
}
