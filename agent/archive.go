package agent

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"qwenaudio/agent/git"
	"qwenaudio/config"
)

// sweepEvery spaces the looks at every task. There is no timer: a sweep goes with a change or a listing.
const sweepEvery = time.Minute

// sweep moves old tasks to the archive, and reports whether there were any. The caller must then fold.
func (m *Manager) sweep() bool {
	if m.broken != nil || m.ctx.Err() != nil || time.Since(m.sweptAt) < sweepEvery {
		return false
	}
	m.sweptAt = time.Now()
	old, listed := m.expired()
	if len(old) == 0 {
		return false
	}
	if err := appendLines(m.store.archive(), old...); err != nil {
		m.warn(fmt.Errorf("old tasks could not be archived: %w", err))
		return false
	}
	m.records = listed
	var snapshotted []record
	for _, r := range old {
		delete(m.byName, r.ID)
		delete(m.byName, strconv.Itoa(r.Number))
		m.unread.drop(r.ID)
		if r.InGit && !r.Undone() { // an undone task's snapshot may be the only copy of the user's own edits
			snapshotted = append(snapshotted, *r)
		}
	}
	m.runners.Go(func() { m.releaseSnapshots(snapshotted) })
	return true
}

func (m *Manager) expired() (old, listed []*record) {
	settings, finished := m.World.Settings, 0
	most, keep, keepUnread := settings.Int(config.TaskListedMost), settings.Millis(config.TaskListed), settings.Millis(config.TaskListedUnread)
	for _, r := range slices.Backward(m.records) {
		if r.Status.Ended() {
			finished++
		}
		age := time.Since(time.UnixMilli(max(r.CreatedAt, r.CompletedAt, r.DeliveredAt, r.UndoneAt)))
		switch {
		case !r.Status.Ended() || r.Worktree != "" || r.Unread() && age < keepUnread:
			listed = append(listed, r)
		case age > keep || most > 0 && finished > most:
			old = append(old, r)
		default:
			listed = append(listed, r)
		}
	}
	slices.Reverse(old)
	slices.Reverse(listed)
	return old, listed
}

// releaseSnapshots keeps each task's diff as text, and lets git prune its trees.
func (m *Manager) releaseSnapshots(records []record) {
	names := map[git.Project][]string{}
	for _, r := range records {
		w, err := m.store.readWork(r.ID)
		if w.Diff = r.diff(); err == nil && w.Diff != "" {
			err = m.store.saveWork(r.ID, w)
		}
		if project := git.Project(r.Project); err == nil {
			names[project] = append(names[project], r.ID+beforeRef, r.ID+afterRef)
		}
	}
	for project, kept := range names {
		_ = project.Release(kept) // the project may be gone
	}
}

// archived lists the archive, oldest first.
func (m *Manager) archived(keep func(*record) bool) (records []*record, err error) {
	seen := map[string]bool{} // a crash may have archived a task twice
	err = readLines(m.store.archive(), func(r *record) bool {
		if !seen[r.ID] && !r.hidden() && keep(r) {
			seen[r.ID], records = true, append(records, r)
		}
		return true
	})
	return records, err
}
