package git

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"strings"

	"qwenaudio/internal/safefile"
)

// maxUntrackedBytes keeps a stray data set or video out of the repository's objects.
const maxUntrackedBytes = 50 << 20

// A Baseline is a working tree as it was before some work.
type Baseline struct {
	Tree string `json:"tree"`
	// Unseen are the paths that were there and are not in Tree: ignored, too large, or repositories of their own.
	// They stay out of the later snapshot too, or an undo would take them for new files and delete them.
	Unseen []string `json:"unseen,omitempty"`
}

// Begin takes the first of two snapshots. indexFile is its own until End.
func (p Project) Begin(indexFile string) (Baseline, error) {
	if err := p.copyIndex(indexFile); err != nil {
		return Baseline{}, err
	}
	i := index{p, indexFile}
	_, unseen, err := i.catchUp(nil, maxUntrackedBytes)
	if err != nil {
		return Baseline{}, err
	}
	tree, err := i.tree()
	return Baseline{tree, unseen}, err
}

// End takes the second snapshot, and returns its tree.
func (p Project) End(indexFile string, before Baseline) (string, error) {
	defer os.Remove(indexFile)
	if _, err := os.Stat(indexFile); err != nil {
		return "", err
	}
	i := index{p, indexFile}
	if changed, _, err := i.catchUp(before.Unseen, maxUntrackedBytes); err != nil || !changed {
		return before.Tree, err
	}
	return i.tree()
}

// Since is the tree of a working tree that began as base, with new files of any size.
func (p Project) Since(base string) (string, error) {
	i, dir, err := p.scratch()
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	if _, err := i.run("read-tree", base); err != nil {
		return "", err
	}
	if _, _, err := i.catchUp(nil, math.MaxInt64); err != nil {
		return "", err
	}
	return i.tree()
}

// copyIndex spares git from reading the files that the user's index knows to be unchanged.
func (p Project) copyIndex(to string) error {
	from, err := p.id("rev-parse", "--git-path", "index")
	if err != nil {
		return err
	}
	if !filepath.IsAbs(from) {
		from = p.path(from)
	}
	if err := os.MkdirAll(filepath.Dir(to), safefile.DirMode); err != nil {
		return err
	}
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = index{p, to}.run("read-tree", "--empty")
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, content, safefile.FileMode); err != nil {
		return err
	}
	// By this time git tells which files may have changed within the tick in which they were indexed.
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// catchUp brings the index up to the working tree, but for the paths to skip, and returns those that it cannot hold.
func (i index) catchUp(skip []string, maxBytes int64) (changed bool, unseen []string, err error) {
	out, err := i.run("status", "--porcelain", "-z", "--untracked-files=all", "--ignored=matching", "--no-renames", "--ignore-submodules=all")
	if err != nil {
		return false, nil, err
	}
	skipped := map[string]bool{}
	for _, name := range skip {
		skipped[name] = true
	}
	var stale []string
	for _, entry := range entries(out) {
		state, name := entry[1], strings.TrimSuffix(entry[3:], "/")
		switch {
		case state == ' ' || state == '?' && within(name, skipped):
		case state == '!' || state == '?' && !i.project.fits(name, maxBytes):
			unseen = append(unseen, name)
		default:
			stale = append(stale, name)
		}
	}
	return len(stale) > 0, unseen, i.stage(stale)
}

func within(name string, paths map[string]bool) bool {
	for ; name != "."; name = path.Dir(name) {
		if paths[name] {
			return true
		}
	}
	return false
}

// fits reports whether an untracked path can go into a snapshot.
func (p Project) fits(name string, maxBytes int64) bool {
	info, err := os.Lstat(p.path(name))
	if err != nil || !info.Mode().IsRegular() {
		return err == nil && info.Mode().Type() == fs.ModeSymlink
	}
	file, err := os.Open(p.path(name))
	return err == nil && file.Close() == nil && info.Size() <= maxBytes
}

// stage makes the index say of each path what the working tree does.
func (i index) stage(names []string) error {
	var gone, present []string
	for _, name := range names {
		if i.project.hasFile(name) {
			present = append(present, name)
		} else {
			gone = append(gone, name)
		}
	}
	update := func(names []string, how ...string) (err error) {
		if len(names) > 0 {
			_, err = i.feed(strings.Join(names, "\x00")+"\x00", append(append([]string{"update-index"}, how...), "-z", "--stdin")...)
		}
		return err
	}
	return errors.Join(update(gone, "--force-remove"), update(present, "--add", "--remove", "--replace"))
}

// hasFile is false for a directory, and for what can be reached only through a symbolic link.
func (p Project) hasFile(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(p.path(dir)); err != nil || !info.IsDir() {
			return false
		}
	}
	info, err := os.Lstat(p.path(name))
	return err == nil && !info.IsDir()
}
