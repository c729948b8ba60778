package agent

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"qwenaudio/agent/backend"
	"qwenaudio/agent/git"
	"qwenaudio/internal/api"
)

// deathMargin is how long after its last saved activity an agent may still have been writing.
const deathMargin = time.Second

const interrupted = "the gateway stopped while it was at work: a follow-up continues it"

// load takes up where the last gateway, or the Node edition, left off.
func (m *Manager) load() {
	var warning string
	var err error
	if m.records, m.next, warning, err = m.store.load(); err != nil {
		m.records, m.broken = nil, err
		m.warn(err)
		return
	}
	if warning != "" {
		m.warn(errors.New(warning))
	}
	slices.SortStableFunc(m.records, func(a, b *record) int { return cmp.Compare(a.CreatedAt, b.CreatedAt) })
	for _, r := range m.records {
		m.next = max(m.next, r.Number+1)
	}
	changed := m.store.journalBytes > 0
	for _, r := range m.records {
		if r.Number == 0 && !r.hidden() {
			r.number(m.next)
			m.next, changed = m.next+1, true
		}
		if m.revive(r) {
			changed = r.encode() == nil || changed
		}
		m.index(r)
		m.unread.note(r.shown())
	}
	if m.sweep() || changed {
		m.fold()
	}
	m.dispatch()
}

func (m *Manager) index(r *record) {
	if r.hidden() {
		return
	}
	m.byName[r.ID], m.byName[strconv.Itoa(r.Number)] = r, r
	if r.Session.ID != "" {
		m.sessions[r.thread()] = r.Session
	}
	if r.job != nil {
		m.active = append(m.active, r)
	}
	if r.Status == api.StatusScheduled && r.Schedule != nil {
		m.timetable = append(m.timetable, r)
	}
}

// revive settles a task that was left in the middle of something, and reports whether that changed it.
func (m *Manager) revive(r *record) bool {
	switch {
	case r.NotificationStatus == "delivering":
		r.NotificationStatus = api.NotificationPending
	case r.Status.Ended() || r.Status == api.StatusScheduled:
		return false
	case r.Kind == api.KindReminder:
		r.Status = api.StatusScheduled
	case r.Status == api.StatusQueued && r.Agent != "" && r.Kind != api.KindHeartbeat:
		return !m.requeue(r)
	default:
		m.salvage(r)
	}
	return true
}

// requeue reports whether a queued task can still run, and fails it if not.
func (m *Manager) requeue(r *record) bool {
	w, err := m.store.readWork(r.ID)
	world := w.Brief.restore(m.World)
	var chosen backend.Agent
	if err == nil {
		chosen, err = backend.Choose(world, r.Agent)
	}
	if err = cmp.Or(r.miss(), err); err != nil {
		r.Error = err.Error()
		r.end(api.StatusFailed, time.Now())
		return false
	}
	r.job = newJob(m.ctx, world, chosen, w.Brief)
	return true
}

// salvage ends a task whose gateway was killed, with what it had done. It is never run again unasked.
func (m *Manager) salvage(r *record) {
	w, _ := m.store.readWork(r.ID) // without it there is just less to show
	last := time.UnixMilli(max(w.ActiveAt, r.StartedAt, r.CreatedAt))
	r.Result = cmp.Or(allText(w.Steps), r.Result)
	if w.Baseline != nil {
		found := m.compare(r.ID, r.tree(), *w.Baseline)
		found.noteOn(r)
		if r.Mixed = touchedSince(r.tree(), found.changes, last.Add(deathMargin)); r.Mixed {
			r.Note = "its files changed after the gateway last heard from it, so its diff may hold your own edits"
		}
	}
	if r.Status == api.StatusCancelling {
		r.end(api.StatusCancelled, last)
		return
	}
	r.Error, r.Interrupted = interrupted, true
	r.end(api.StatusFailed, last)
}

func touchedSince(tree git.Project, changes []git.Change, since time.Time) bool {
	return slices.ContainsFunc(changes, func(change git.Change) bool {
		info, err := os.Lstat(filepath.Join(string(tree), change.Path))
		return err == nil && info.ModTime().After(since)
	})
}
