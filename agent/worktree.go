package agent

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"qwenaudio/agent/git"
	"qwenaudio/internal/api"
	"qwenaudio/internal/safefile"
)

// worktreeRef keeps the tree that a worktree began as.
func worktreeRef(dir string) string { return fmt.Sprintf("worktree-%.8x", sha256.Sum256([]byte(dir))) }

// giveWorktree names the directory, which is made when the task starts.
func (m *Manager) giveWorktree(r *record) error {
	if !r.InGit {
		return fail(ErrRequest, "%s is not a git project, so it can have no worktree", r.Project)
	}
	r.Worktree = filepath.Join(safefile.Resolved(filepath.Dir(m.store.dir)), filepath.Base(m.store.dir), "worktrees", fmt.Sprint(filepath.Base(r.Project), "-", r.Number))
	return nil
}

// isolate runs a queued task in a worktree of its own, so that it need not wait for its project.
func (m *Manager) isolate(name string) (api.Task, error) {
	return m.with(name, func(r *record) error {
		switch {
		case r.Status != api.StatusQueued:
			return fail(ErrState, "task %d is %s: only one that waits can move to a worktree", r.Number, r.Status)
		case r.Worktree != "":
			return fail(ErrState, "task %d already has a worktree", r.Number)
		}
		if err := m.giveWorktree(r); err != nil {
			return err
		}
		left := r.thread()
		r.Thread = "" // a session cannot move to another directory
		for _, later := range m.active {
			if later.Number > r.Number && later.thread() == left && later.Worktree == "" {
				later.Thread, later.Worktree = r.ID, r.Worktree
				m.commit(later, api.TaskUpdated)
			}
		}
		r.WaitsFor = 0
		m.commit(r, api.TaskUpdated)
		m.dispatch()
		return nil
	})
}

// makeWorktree copies the project as it is, less what a running task has done so far.
func (run *runner) makeWorktree() error {
	project, indexFile := git.Project(run.task.Project), run.m.store.file(run.task.ID, indexSuffix)
	now, err := project.Begin(indexFile, run.m.ownFiles()...)
	_ = os.Remove(indexFile)
	if err != nil {
		return err
	}
	base := now.Tree
	run.update(func(*record) {
		for _, other := range run.m.active {
			if other.tree() == project && !other.ReadOnly {
				base = cmp.Or(other.Before, base)
			}
		}
	})
	if err := project.Keep(worktreeRef(run.task.Worktree), base); err != nil {
		return err
	}
	if err := project.AddWorktree(run.task.Worktree, base); err != nil {
		return err
	}
	run.update(func(r *record) {
		for _, sharer := range run.m.inWorktree(r.Worktree) {
			sharer.Base = base
			run.m.commit(sharer, api.TaskUpdated)
		}
	})
	return nil
}

// closeWorktree removes a task's worktree. With apply, all that was done there first goes into the project.
func (m *Manager) closeWorktree(name string, apply bool) (api.Task, error) {
	var leftover error
	return m.edit(name, edit{
		check: func(r *record) ([]git.Project, error) {
			switch {
			case r.Worktree == "":
				return nil, fail(ErrState, "task %d has no worktree", r.Number)
			case apply:
				return []git.Project{r.tree(), git.Project(r.Project)}, nil
			}
			return []git.Project{r.tree()}, nil
		},
		do: func(r record) error {
			project := git.Project(r.Project)
			if apply && r.Base != "" {
				now, err := r.tree().Since(r.Base)
				if err != nil {
					return fmt.Errorf("nothing was applied: %w", err)
				}
				if err := carry(project, r.Base, now, "applied"); err != nil {
					return err
				}
			}
			leftover = project.RemoveWorktree(r.Worktree)
			_ = project.Release([]string{worktreeRef(r.Worktree)}) // the project may be gone
			return nil
		},
		done: func(r *record) {
			if leftover != nil {
				r.Note = fmt.Sprintf("%s could not be removed: %v", r.Worktree, leftover)
			}
			for _, sharer := range m.inWorktree(r.Worktree) {
				if sharer.Worktree, sharer.Base, sharer.HadWorktree = "", "", true; !apply && sharer.job == nil {
					sharer.markUndone(true)
				}
				m.commit(sharer, api.TaskUpdated)
			}
		},
	})
}

func (m *Manager) inWorktree(dir string) []*record {
	return slices.DeleteFunc(slices.Clone(m.records), func(r *record) bool { return r.Worktree != dir })
}
