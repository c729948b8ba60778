// Package safefile writes files that only their owner can read and that a
// crash cannot leave half written.
package safefile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Modes of everything that we create for the user.
const (
	FileMode fs.FileMode = 0o600
	DirMode  fs.FileMode = 0o700
)

// Replace atomically gives path this content, creating its directory if need be.
func Replace(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), DirMode); err != nil {
		return err
	}
	draft, err := writeDraft(path, "", content, FileMode)
	if err != nil {
		return err
	}
	defer os.Remove(draft)
	return rename(draft, path)
}

func draftPrefix(path string) string { return "." + filepath.Base(path) + "." }

// writeDraft puts content on the disk in a hidden file beside path, and returns its name.
func writeDraft(path, suffix string, content []byte, mode fs.FileMode) (string, error) {
	draft, err := os.CreateTemp(filepath.Dir(path), draftPrefix(path)+"*"+suffix)
	if err != nil {
		return "", err
	}
	_, err = draft.Write(content)
	if err = errors.Join(err, draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		_ = os.Remove(draft.Name())
	}
	return draft.Name(), err
}

// Create writes a new file, and fails with fs.ErrExist if path is taken.
func Create(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), DirMode); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, FileMode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path)
	}
	return err
}

// Ensure creates path if it is missing; otherwise it only makes the file private.
func Ensure(path string, content []byte) error {
	err := Create(path, content)
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	// A file that we may read but not change, as in a read-only mount, is still usable.
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode().Perm()&^FileMode != 0 {
		_ = os.Chmod(path, info.Mode().Perm()&FileMode)
	}
	return nil
}

// Append adds content to the end of path in one write, creating the file if need be.
// What a full disk took of it is taken back, unless another writer has added to that.
func Append(path string, content []byte) (written int, err error) {
	return appendTo(path, content, func(*os.File) error { return nil })
}

// AppendSynced is Append that returns once the content would outlast a power cut.
func AppendSynced(path string, content []byte) error {
	_, err := appendTo(path, content, (*os.File).Sync)
	return err
}

func appendTo(path string, content []byte, settle func(*os.File) error) (written int, err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, FileMode)
	if err != nil {
		return 0, err
	}
	if written, err = file.Write(content); err == nil {
		err = settle(file)
	}
	if err != nil && written > 0 && takeBack(file, written) {
		written = 0
	}
	return written, errors.Join(err, file.Close())
}

func takeBack(file *os.File, written int) bool {
	end, _ := file.Seek(0, io.SeekCurrent)
	info, err := file.Stat()
	return err == nil && info.Size() == end && os.Truncate(file.Name(), end-int64(written)) == nil
}
