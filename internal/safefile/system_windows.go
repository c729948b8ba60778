package safefile

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/windows"
)

// HasModes says whether a file's mode tells what other users may do with it. Here a file takes its folder's access list.
const HasModes = false

// rename waits for readers, since a file that anyone has open can be neither moved nor replaced.
func rename(from, to string) error {
	for deadline := time.Now().Add(lockPatience); ; time.Sleep(lockRetry) {
		err := os.Rename(from, to)
		inUse := errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
		if !inUse || time.Now().After(deadline) {
			return err
		}
	}
}

// CheckRead fails unless we may read the file or directory.
func CheckRead(path string) error { return check(path, windows.FILE_READ_DATA) }

// CheckWrite fails unless we may add and remove files in dir.
func CheckWrite(dir string) error { return check(dir, windows.FILE_WRITE_DATA) }

func check(path string, right uint32) error {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return err
	}
	const shared = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(name, right, shared, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return err
	}
	return windows.CloseHandle(handle)
}

// Nameless opens a new file on dir's disk, which lasts only while some process has it open.
func Nameless(dir string) (*os.File, error) {
	return os.OpenFile(filepath.Join(dir, rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, FileMode)
}
