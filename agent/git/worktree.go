package git

import (
	"errors"
	"io/fs"
	"os"
)

// AddWorktree makes a worktree on no branch, at the project's HEAD, whose files are those of tree.
func (p Project) AddWorktree(dir, tree string) error {
	head, err := p.id("rev-parse", "--verify", "HEAD")
	if err != nil { // nothing has been committed yet
		if head, err = p.id("commit-tree", "--no-gpg-sign", "-m", "The files before the task", tree); err != nil {
			return err
		}
	}
	if _, err := p.run("worktree", "add", "--detach", "--no-checkout", dir, head); err != nil {
		return err
	}
	if _, err = Project(dir).run("read-tree", "--reset", "-u", tree); err == nil {
		_, err = Project(dir).run("reset", "--quiet") // what was not committed there is not staged here
	}
	if err != nil {
		return errors.Join(err, p.RemoveWorktree(dir))
	}
	return nil
}

// RemoveWorktree deletes one, with all that is in it.
func (p Project) RemoveWorktree(dir string) error {
	_, err := p.run("worktree", "remove", "--force", dir)
	if _, missing := os.Stat(dir); errors.Is(missing, fs.ErrNotExist) {
		return nil
	}
	return err
}
