package agent

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"qwenaudio/internal/api"
)

// An unreadSet has a lock of its own, which is never held over the disk.
type unreadSet struct {
	mu    sync.Mutex
	tasks map[string]api.Task
}

func (u *unreadSet) note(task api.Task) {
	if !task.Unread() {
		u.drop(task.ID)
		return
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.tasks == nil {
		u.tasks = map[string]api.Task{}
	}
	u.tasks[task.ID] = task
}

func (u *unreadSet) drop(id string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	delete(u.tasks, id)
}

// Unread lists the results that were neither heard nor opened, oldest first. Once the tasks are loaded, it waits for no disk.
func (m *Manager) Unread() []api.Task {
	<-m.loaded
	m.unread.mu.Lock()
	defer m.unread.mu.Unlock()
	return slices.SortedFunc(maps.Values(m.unread.tasks), func(a, b api.Task) int {
		return cmp.Or(cmp.Compare(a.CompletedAt, b.CompletedAt), cmp.Compare(a.Number, b.Number))
	})
}

// MarkRead notes that a result was heard or opened.
func (m *Manager) MarkRead(name string) (api.Task, error) {
	return m.with(name, func(r *record) error {
		if r.Unread() && m.listed(r) {
			r.NotificationStatus, r.DeliveredAt = api.NotificationDelivered, time.Now().UnixMilli()
			m.commit(r, api.TaskDelivered)
		}
		return nil
	})
}
