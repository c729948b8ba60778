package agent

import (
	"context"
	"encoding/json"
	"iter"
	"slices"
	"strconv"
	"strings"

	"qwenaudio/agent/git"
	"qwenaudio/internal/api"
	"qwenaudio/internal/queue"
	"qwenaudio/internal/safefile"
)

// find takes an id or a number, and looks in the archive too.
func (m *Manager) find(name string) (*record, error) {
	name = strings.TrimPrefix(strings.TrimSpace(name), "#")
	if r := m.byName[name]; r != nil {
		return r, nil
	}
	if m.broken != nil {
		return nil, m.broken
	}
	found, err := m.archived(func(r *record) bool { return r.ID == name || strconv.Itoa(r.Number) == name })
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0:
		return nil, fail(ErrUnknown, "there is no task %.60q", name)
	}
	return found[len(found)-1], nil
}

func (m *Manager) listed(r *record) bool { return m.byName[r.ID] == r }

// with does something to a task under the lock, and returns the task as it then is.
func (m *Manager) with(name string, do func(*record) error) (api.Task, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	r, err := m.find(name)
	if err != nil {
		return api.Task{}, err
	}
	err = do(r)
	return m.show(r), err
}

func (m *Manager) show(r *record) api.Task {
	task := r.shown()
	if r.job == nil {
		return task
	}
	if requests := m.requestsOf(r.ID); len(requests) > 0 {
		task.Authorization, task.Stalled = &requests[0], false
	}
	return task
}

// Get returns a task by its id or number.
func (m *Manager) Get(name string) (api.Task, error) {
	return m.with(name, func(*record) error { return nil })
}

// A Filter narrows a list, or widens it to the archive.
type Filter struct {
	SessionID        string
	Active, Archived bool
}

// List is newest first.
func (m *Manager) List(filter Filter) (api.TaskList, error) {
	var old []*record
	m.mu.Lock()
	if m.sweep() {
		m.fold()
	}
	list, records, err := api.TaskList{Tasks: []api.Task{}, Warning: m.Store().Warning}, m.records, m.broken
	if filter.Active {
		records = m.active
	}
	wanted := func(r *record) bool {
		return !r.hidden() && (filter.SessionID == "" || r.SessionID == filter.SessionID)
	}
	listed := map[string]bool{}
	for _, r := range slices.Backward(records) {
		if wanted(r) {
			listed[r.ID], list.Tasks = true, append(list.Tasks, m.show(r))
		}
	}
	m.mu.Unlock()
	if err == nil && filter.Archived && !filter.Active {
		old, err = m.archived(func(r *record) bool { return wanted(r) && !listed[r.ID] })
	}
	for _, r := range slices.Backward(old) {
		list.Tasks = append(list.Tasks, r.shown())
	}
	return list, err
}

// Latest is what "that" means to a client in a directory: the newest suitable task
// of its conversation, or else of its project.
func (m *Manager) Latest(directory, sessionID string, suits func(api.Task) bool) (task api.Task, found bool) {
	project := string(git.Find(safefile.Resolved(directory)))
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, r := range slices.Backward(m.records) {
		here := r.Origin == project || project != "" && r.Project == project
		switch {
		case !here || r.hidden() || r.Routine() || !suits(r.Task):
		case r.SessionID == sessionID:
			return m.show(r), true
		case !found:
			task, found = m.show(r), true
		}
	}
	return task, found
}

// Detail is all that is known of a task.
func (m *Manager) Detail(name string) (api.TaskDetail, error) {
	var copied record
	task, err := m.with(name, func(r *record) error { copied = *r; return nil })
	if err != nil {
		return api.TaskDetail{}, err
	}
	detail := api.TaskDetail{Task: task, Resume: copied.Session.Resume}
	if copied.job != nil {
		detail.Plan, detail.Steps = copied.job.transcript.content()
		return detail, nil
	}
	w, err := m.store.readWork(copied.ID)
	detail.Plan, detail.Steps, detail.Diff = w.Plan, append(copied.legacy().steps(), w.Steps...), w.Diff
	if detail.Diff == "" {
		detail.Diff = copied.diff()
	}
	return detail, err
}

// Watch yields a task as it is, and then each of its events until ctx ends.
func (m *Manager) Watch(ctx context.Context, name string) (iter.Seq[api.Event], error) {
	events := queue.New[api.Event]()
	_, err := m.with(name, func(r *record) error {
		m.watchers[events] = r.ID
		events.Push(api.Event{Type: api.TaskSnapshot, Task: new(m.show(r))})
		return nil
	})
	context.AfterFunc(ctx, func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.watchers, events)
	})
	return events.All(ctx), err
}

// Timeline lists the results of one conversation, or of all.
func (m *Manager) Timeline(sessionID string) []api.TimelineItem {
	m.mu.Lock()
	defer m.mu.Unlock()
	items := []api.TimelineItem{}
	for _, r := range m.records {
		if r.Status != api.StatusCompleted || r.hidden() || r.Routine() || sessionID != "" && r.SessionID != sessionID {
			continue
		}
		item := &api.TimelineItem{Title: r.Objective, Format: "markdown", Content: r.Result}
		if r.Agent == "" {
			item = r.legacy().ResultMetadata.Presentation.Inline
		}
		if item != nil {
			item.ID, item.TaskID, item.TurnID, item.CreatedAt = "inline_"+r.ID, r.ID, r.TurnID, r.CompletedAt
			items = append(items, *item)
		}
	}
	slices.SortStableFunc(items, func(a, b api.TimelineItem) int { return int(a.CreatedAt - b.CreatedAt) })
	return items
}

// legacy is what the Node edition kept of a task's work.
type legacy struct {
	Activity       []struct{ Kind, Label string }
	ResultMetadata struct {
		Presentation struct{ Inline *api.TimelineItem }
	}
}

func (r *record) legacy() (kept legacy) {
	_ = json.Unmarshal(r.stored, &kept) // what has another shape is not shown
	return kept
}

func (l legacy) steps() (steps []api.WorkStep) {
	for _, activity := range l.Activity {
		if activity.Kind == "tool" {
			steps = append(steps, api.WorkStep{Kind: "other", Title: activity.Label})
		}
	}
	if inline := l.ResultMetadata.Presentation.Inline; inline != nil {
		steps = append(steps, api.WorkStep{Kind: textStep, Output: inline.Title + "\n\n" + inline.Content})
	}
	return steps
}
