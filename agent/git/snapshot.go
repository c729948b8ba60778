package git

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"strings"

	"qwenaudio/internal/safefile"
)

const (
	// maxUntrackedBytes keeps a stray data set or video out of the repository's objects.
	maxUntrackedBytes = 50 << 20
	// maxUnstagedFiles keeps out a whole home directory, as a repository of dotfiles would bring in.
	maxUnstagedFiles = 10_000
)

// A Baseline is a working tree as it was before some work.
type Baseline struct {
	Tree string `json:"tree"`
	// Unseen are the paths that were there and are not in Tree: ignored, too large, or repositories of their own.
	// They stay out of the later snapshot too, or an undo would take them for new files and delete them.
	Unseen []string `json:"unseen,omitempty"`
}

// Begin takes the first of two snapshots, without what is untracked at the absolute paths to skip.
// indexFile is its own until End.
func (p Project) Begin(indexFile string, skip ...string) (before Baseline, err error) {
	if err := p.copyIndex(indexFile); err != nil {
		return before, err
	}
	for _, absolute := range skip {
		if name, inside := strings.CutPrefix(absolute, string(p)+string(filepath.Separator)); inside {
			before.Unseen = append(before.Unseen, filepath.ToSlash(name))
		}
	}
	i := index{p, indexFile}
	stale, unseen, err := i.survey(before.Unseen, maxUntrackedBytes)
	if len(stale) > maxUnstagedFiles {
		err = fmt.Errorf("over %d files are untracked or modified: commit them, or list them in .gitignore", maxUnstagedFiles)
	}
	if before.Unseen = append(before.Unseen, unseen...); err == nil {
		before.Tree, err = i.treeWith(stale)
	}
	if err != nil {
		_ = os.Remove(indexFile)
	}
	return before, err
}

// End takes the second snapshot, and returns its tree.
func (p Project) End(indexFile string, before Baseline) (string, error) {
	defer os.Remove(indexFile)
	if _, err := os.Stat(indexFile); err != nil {
		return "", err
	}
	i := index{p, indexFile}
	stale, _, err := i.survey(before.Unseen, maxUntrackedBytes)
	if err != nil || len(stale) == 0 {
		return before.Tree, err
	}
	return i.treeWith(stale)
}

// Since is the tree of a working tree that began as base, with new files of any size.
// It fails if anything that is not ignored would be left out.
func (p Project) Since(base string) (string, error) {
	i, dir, err := p.scratch()
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	if _, err := i.run("read-tree", base); err != nil {
		return "", err
	}
	stale, _, err := i.survey(nil, math.MaxInt64)
	if err != nil {
		return "", err
	}
	tree, err := i.treeWith(stale)
	if err != nil {
		return "", err
	}
	left, err := i.run("ls-files", "--others", "--exclude-standard", "-z")
	if left != "" {
		err = fmt.Errorf("%s is a repository of its own, or cannot be read: move it out of %s first", entries(left)[0], p)
	}
	return tree, err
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

// survey lists the paths at which the index is behind the working tree, but for those to skip, and those that it cannot hold.
func (i index) survey(skip []string, maxBytes int64) (stale, unseen []string, err error) {
	out, err := i.run("status", "--porcelain", "-z", "--untracked-files=all", "--ignored=matching", "--no-renames", "--ignore-submodules=all")
	if err != nil {
		return nil, nil, err
	}
	skipped := map[string]bool{}
	for _, name := range skip {
		skipped[name] = true
	}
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
	return stale, unseen, nil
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

// treeWith makes the index say of each path what the working tree does, and stores it.
func (i index) treeWith(names []string) (string, error) {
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
	if err := errors.Join(update(gone, "--force-remove"), update(present, "--add", "--remove", "--replace")); err != nil {
		return "", err
	}
	return i.tree()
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
