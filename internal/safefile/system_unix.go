//go:build unix

package safefile

import (
	"os"

	"golang.org/x/sys/unix"
)

// HasModes says whether a file's mode tells what other users may do with it.
const HasModes = true

func rename(from, to string) error { return os.Rename(from, to) }

// CheckRead fails unless we may read the file or directory.
func CheckRead(path string) error { return unix.Access(path, unix.R_OK) }

// CheckWrite fails unless we may add and remove files in dir.
func CheckWrite(dir string) error { return unix.Access(dir, unix.W_OK) }

// Nameless opens a new file on dir's disk, which lasts only while some process has it open.
func Nameless(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, "nameless")
	if err == nil {
		_ = os.Remove(file.Name())
	}
	return file, err
}
