package git

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"qwenaudio/internal/safefile"
)

// A Conflict names the files in which the same lines have been changed since.
type Conflict []string

func (c Conflict) Error() string {
	const named = 5
	if len(c) > named {
		return fmt.Sprintf("%s and %d more", c[:named], len(c)-named)
	}
	return strings.Join(c, ", ")
}

// Carry makes in the working tree the change that leads from one tree to another, and keeps
// whatever else has changed. It changes every file or none. The error may be a Conflict.
func (p Project) Carry(from, to string) error {
	changes, err := p.Changes(from, to)
	if err != nil {
		return err
	}
	names := make([]string, len(changes))
	for n, change := range changes {
		names[n] = change.Path
	}
	disk, dir, err := p.scratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if _, err := disk.run("read-tree", from); err != nil {
		return err
	}
	now, err := disk.treeWith(names)
	if err != nil {
		return err
	}
	merged, err := index{p, filepath.Join(dir, "merge")}.merge(from, now, to)
	if err != nil {
		return err
	}
	return disk.checkOut(names, now, merged)
}

// A version is one side of a file that both sides changed.
type version struct{ mode, blob string }

func (i index) merge(base, ours, theirs string) (string, error) {
	if ours == base { // git would dispute a file that became a directory
		return theirs, nil
	}
	if _, err := i.run("read-tree", "-i", "-m", "--aggressive", base, ours, theirs); err != nil {
		return "", err
	}
	out, err := i.run("ls-files", "--unmerged", "-z")
	if err != nil {
		return "", err
	}
	disputed := map[string][]version{}
	for _, entry := range entries(out) {
		facts, name, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(facts)
		disputed[name] = append(disputed[name], version{fields[0], fields[1]})
	}
	var conflict Conflict
	for _, name := range slices.Sorted(maps.Keys(disputed)) {
		if sides := disputed[name]; len(sides) < 3 || i.mergeLines(name, sides[0], sides[1], sides[2]) != nil {
			conflict = append(conflict, name)
		}
	}
	if conflict != nil {
		return "", conflict
	}
	return i.tree()
}

func (i index) mergeLines(name string, base, ours, theirs version) error {
	args := []string{"merge-file", "--stdout"}
	for n, side := range []version{ours, base, theirs} {
		if !strings.HasPrefix(side.mode, "100") {
			return errors.New("not a plain file")
		}
		content, err := i.run("cat-file", "blob", side.blob)
		file := fmt.Sprint(i.file, n)
		if err := errors.Join(err, os.WriteFile(file, []byte(content), safefile.FileMode)); err != nil {
			return err
		}
		args = append(args, file)
	}
	content, err := i.run(args...)
	if err != nil {
		return err
	}
	blob, err := i.feed(content, "hash-object", "-w", "--stdin")
	if err != nil {
		return err
	}
	if ours.mode == base.mode {
		ours.mode = theirs.mode
	}
	_, err = i.run("update-index", "--add", "--cacheinfo", ours.mode, strings.TrimSpace(blob), name)
	return err
}

// checkOut moves the named files from one tree to another, and back again if that fails halfway.
func (i index) checkOut(names []string, from, to string) error {
	modes := map[string]fs.FileMode{}
	for _, name := range names {
		file := i.project.path(name)
		// Git only warns of a file that it cannot delete.
		if dir := filepath.Dir(file); errors.Is(safefile.CheckWrite(dir), fs.ErrPermission) {
			return fmt.Errorf("%s may not be written to", dir)
		}
		if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() {
			modes[file] = info.Mode()
		}
	}
	defer restoreModes(modes)
	_, err := i.run("read-tree", "-m", "-u", from, to)
	if err == nil {
		return nil
	}
	halfway, failed := i.treeWith(names)
	if failed == nil {
		_, failed = i.run("read-tree", "-m", "-u", halfway, from)
	}
	return errors.Join(err, failed)
}

// restoreModes keeps a private file private: of a mode, git knows only whether it is executable.
func restoreModes(modes map[string]fs.FileMode) {
	for file, was := range modes {
		if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() {
			readable := was.Perm() & 0o444
			_ = os.Chmod(file, was.Perm()&0o666|info.Mode().Perm()&(readable>>2))
		}
	}
}
