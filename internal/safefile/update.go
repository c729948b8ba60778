package safefile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	updateAttempts = 5
	draftSuffix    = ".writing"
	maxLinks       = 40
)

// Read returns nil for a missing file, and refuses one of more than limit bytes.
func Read(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(content)) > limit {
		return nil, fmt.Errorf("%s is over the limit of %d bytes", path, limit)
	}
	return content, err
}

// Update changes a file that people and other programs write too. It holds Lock, keeps the file's
// mode and any symlink to it, and calls change again if a writer that takes no lock got in first.
func Update(path string, limit int64, change func(content []byte) ([]byte, error)) error {
	unlock, err := Lock(path)
	if err != nil {
		return err
	}
	defer unlock()
	target := follow(path)
	for range updateAttempts {
		before, err := Read(target, limit)
		if err != nil {
			return err
		}
		after, err := change(before)
		if err != nil || bytes.Equal(before, after) {
			return err
		}
		if swapped, err := swap(target, limit, before, after); swapped || err != nil {
			return err
		}
	}
	return fmt.Errorf("cannot write %s: %w; try again", path, ErrBusy)
}

// Resolved spells a path one way, so that two names of a file compare equal. One that leads nowhere stays as it is.
func Resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil && path != "" {
		return target
	}
	return path
}

// follow resolves symlinks, also one whose file does not exist yet.
func follow(path string) string {
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			dir, _ := filepath.EvalSymlinks(filepath.Dir(path)) // it holds the link, so it exists
			target = filepath.Join(dir, target)
		}
		path = target
	}
	return path
}

// swap gives path its new content, unless it no longer has the old.
func swap(path string, limit int64, before, after []byte) (bool, error) {
	mode := FileMode
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if mode&0o200 == 0 {
		return false, fmt.Errorf("%s is read-only", path)
	}
	removeDrafts(filepath.Dir(path), draftPrefix(path))
	draft, err := writeDraft(path, draftSuffix, after, mode)
	if err != nil {
		return false, err
	}
	defer os.Remove(draft)
	// This comes after the slow sync, to leave the least time between it and the rename.
	if now, err := Read(path, limit); err != nil || !bytes.Equal(now, before) {
		return false, err
	}
	return true, rename(draft, path)
}

// removeDrafts clears what killed writers left, which may hold text that the user has since erased.
func removeDrafts(dir, prefix string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, prefix) && strings.HasSuffix(name, draftSuffix) {
			_ = os.Remove(filepath.Join(dir, name))
		}
	}
}
