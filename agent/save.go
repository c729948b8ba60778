package agent

import (
	"fmt"
	"slices"
	"time"

	"qwenaudio/internal/api"
)

const (
	// foldDelay keeps the rewriting of tasks.json out of the way of the event that caused it.
	foldDelay = 200 * time.Millisecond
	// saveRetry spaces the tries at a disk that is full.
	saveRetry = time.Second
)

// attempt makes a change only if the disk takes it.
func (m *Manager) attempt(r *record, change func()) error {
	was := *r
	change()
	if err := m.save(r); err != nil {
		*r = was
		return fmt.Errorf("task %d could not be saved: %w", r.Number, err)
	}
	return nil
}

// commit stores a change that cannot be taken back, and then tells of it.
func (m *Manager) commit(r *record, kind api.Type) {
	if err := m.save(r); err != nil {
		m.retrySaving(fmt.Errorf("task %d could not be saved: %w", r.Number, err), r)
	}
	m.tell(r, kind)
}

// save also stores whatever the disk refused earlier.
func (m *Manager) save(records ...*record) error {
	if m.broken != nil {
		return m.broken
	}
	if records = union(m.unsaved, records); len(records) == 0 {
		return nil
	}
	if err := m.store.put(records...); err != nil {
		return err
	}
	m.unsaved = nil
	m.recovered()
	if m.folding == nil {
		m.folding = time.AfterFunc(foldDelay, m.tidy)
	}
	return nil
}

func union(some, others []*record) []*record {
	return append(slices.DeleteFunc(slices.Clone(some), func(r *record) bool { return slices.Contains(others, r) }), others...)
}

// retrySaving keeps trying these records, and the tasks that could not start.
func (m *Manager) retrySaving(err error, records ...*record) {
	m.unsaved = union(m.unsaved, records)
	if m.refused(err); m.retrying != nil || m.broken != nil {
		return
	}
	m.retrying = time.AfterFunc(saveRetry, func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.retrying = nil
		if err := m.save(); err != nil {
			m.retrySaving(err)
		}
		m.dispatch()
	})
}

// refused warns of a failed write, once for as long as they fail.
func (m *Manager) refused(err error) {
	if !m.refusing {
		m.warn(err)
		m.refusing = true
	}
}

func (m *Manager) recovered() {
	if m.refusing && !m.store.ceded {
		m.refusing = false
		m.state.Store(nil)
	}
}

func (m *Manager) warn(err error) {
	m.state.Store(&api.Store{PersistenceEnabled: m.broken == nil, Warning: err.Error()})
	m.Log.Warn("tasks.store_failed", "message", err)
	m.Publish(api.Event{Type: api.Warning, Message: err.Error()})
}

// Store is the state of the tasks' files. It does not wait for them to be read.
func (m *Manager) Store() api.Store {
	if state := m.state.Load(); state != nil {
		return *state
	}
	return api.Store{OK: true, PersistenceEnabled: true}
}

// tidy archives what is old, and folds the journal if that is due.
func (m *Manager) tidy() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.folding = nil
	if m.sweep() || m.store.due() {
		m.fold()
	}
}

func (m *Manager) fold() {
	if m.broken != nil {
		return
	}
	if err := m.store.fold(m.records, m.next); err != nil {
		m.refused(fmt.Errorf("tasks could not be saved: %w", err))
	}
}
