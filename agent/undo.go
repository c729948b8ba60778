package agent

import (
	"errors"
	"fmt"
	"time"

	"qwenaudio/agent/git"
	"qwenaudio/internal/api"
)

// An edit changes files on a task's behalf.
type edit struct {
	// check returns the working trees that no task may be using meanwhile.
	check func(r *record) ([]git.Project, error)
	// do runs without the lock, on a copy of the record.
	do func(r record) error
	// done notes that it succeeded.
	done func(r *record)
}

func (m *Manager) edit(name string, e edit) (api.Task, error) {
	var copied record
	var trees []git.Project
	task, err := m.with(name, func(r *record) (err error) {
		if copied = *r; r.Status.Active() {
			return fail(ErrState, "task %d is still %s: cancel it, or wait for it", r.Number, r.Status)
		}
		if trees, err = e.check(r); err != nil {
			return err
		}
		return m.reserve(trees)
	})
	if err != nil {
		return task, err
	}
	err = e.do(copied)
	m.mu.Lock()
	defer m.mu.Unlock()
	defer m.dispatch()
	for _, tree := range trees {
		delete(m.reserved, tree)
	}
	if r := m.byName[task.ID]; r != nil && err == nil {
		e.done(r)
		task = m.show(r)
	}
	return task, err
}

func (m *Manager) reserve(trees []git.Project) error {
	for _, tree := range trees {
		if m.reserved[tree] {
			return fail(ErrState, "%s is being changed: try again in a moment", tree)
		}
		for _, r := range m.active {
			if r.tree() == tree && (r.Worktree != "" || r.Status != api.StatusQueued && !r.ReadOnly) {
				return fail(ErrState, "task %d is at work in %s: cancel it, or wait for it", r.Number, tree)
			}
		}
	}
	for _, tree := range trees {
		m.reserved[tree] = true
	}
	for _, r := range m.active {
		if r.Status != api.StatusQueued && m.reserved[r.tree()] {
			r.job.overlapped = true
		}
	}
	return nil
}

// carry words a conflict for the user.
func carry(tree git.Project, from, to, verb string) error {
	err := tree.Carry(from, to)
	if conflict, ok := errors.AsType[git.Conflict](err); ok {
		return fail(ErrState, "nothing was %s, because the same lines have changed since in %v", verb, conflict)
	} else if err != nil {
		return fmt.Errorf("nothing was %s: %w", verb, err)
	}
	return nil
}

// undo reverts what a task did to its project's files, all of it or none.
func (m *Manager) undo(name string) (api.Task, error) {
	return m.edit(name, edit{
		check: func(r *record) ([]git.Project, error) {
			if reason := m.whyNoUndo(r); reason != "" {
				return nil, fail(ErrState, "task %d cannot be undone: %s", r.Number, reason)
			}
			return []git.Project{r.tree()}, nil
		},
		do: func(r record) error { return carry(r.tree(), r.After, r.Before, "undone") },
		done: func(r *record) {
			r.markUndone(true)
			m.commit(r, api.TaskUpdated)
		},
	})
}

// redo brings back what an undo or a discard took away. That may be the user's own work:
// a snapshot cannot tell who changed a file while the task ran.
func (m *Manager) redo(name string) (api.Task, error) {
	return m.edit(name, edit{
		check: func(r *record) ([]git.Project, error) {
			switch {
			case !r.Undone():
				return nil, fail(ErrState, "task %d is not undone", r.Number)
			case !m.listed(r):
				return nil, fail(ErrState, "task %d is archived: `git restore --source=%s FILE` brings back a file as the task left it", r.Number, r.After)
			}
			return []git.Project{r.tree()}, nil
		},
		do: func(r record) error { return carry(r.tree(), r.Before, r.After, "brought back") },
		done: func(r *record) {
			r.markUndone(false)
			m.commit(r, api.TaskUpdated)
		},
	})
}

func (m *Manager) whyNoUndo(r *record) string {
	switch {
	case !m.listed(r):
		return "it is archived, and only its diff is kept"
	case !r.InGit:
		return "it did not run in a git project"
	case r.Changes == nil:
		return "there is no snapshot of its work"
	case r.Changes.Files == 0:
		return "it changed no file"
	case r.Changes.Undone:
		return "that was already done"
	case r.Mixed:
		return r.Note
	}
	return ""
}

// markUndone replaces Changes, which events that are on their way still point to.
func (r *record) markUndone(undone bool) {
	if r.Changes != nil && r.Changes.Files > 0 {
		r.Changes = new(*r.Changes)
		r.Changes.Undone, r.UndoneAt = undone, time.Now().UnixMilli()
	}
}
