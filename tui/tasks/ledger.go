package tasks

import (
	"cmp"
	"slices"

	"qwenaudio/internal/api"
)

// A ledger is the gateway's tasks: one list when the link opens, and its events from then on.
type ledger struct {
	byID  map[string]*api.Task
	order []*api.Task
	tally tally
	// heard holds the events that came while the list was on its way, and may be newer than it.
	heard map[string]api.Task
}

// A tally is kept as tasks change, so that drawing a count does not visit them all.
type tally struct{ active, running, asking, unread, unchecked int }

func (t *tally) add(task *api.Task, by int) {
	count := func(n *int, when bool) {
		if when {
			*n += by
		}
	}
	count(&t.active, task.Status.Active())
	count(&t.running, task.Status.Active() && task.Status != api.StatusQueued)
	count(&t.asking, task.State() == api.StateAsking)
	count(&t.unread, task.Unread())
	count(&t.unchecked, task.Status.Active() && task.Mode == fullMode)
}

func (l *ledger) expectList() { l.heard = map[string]api.Task{} }

func (l *ledger) replace(tasks []api.Task) {
	heard := l.heard
	*l = ledger{byID: make(map[string]*api.Task, len(tasks))}
	for _, task := range tasks {
		l.put(task)
	}
	for _, task := range heard {
		l.put(task)
	}
}

// put takes a task as it now is, and reports whether that can change its place in the list.
func (l *ledger) put(task api.Task) (moved bool) {
	if l.heard != nil {
		l.heard[task.ID] = task
	}
	l.tally.add(&task, 1)
	known, ok := l.byID[task.ID]
	if !ok {
		l.byID[task.ID], l.order = &task, append(l.order, &task)
		return true
	}
	l.tally.add(known, -1)
	moved = known.State() != task.State() || api.Sooner(*known, task) != 0
	*known = task
	return moved
}

// sorted returns the tasks that have yet to end, then schedules by their time, and then the others, the newest first.
func (l *ledger) sorted() []*api.Task {
	rank := func(task *api.Task) int {
		if task.Status.Active() {
			return 0
		} else if waits(task) {
			return 1
		}
		return 2
	}
	slices.SortStableFunc(l.order, func(a, b *api.Task) int {
		return cmp.Or(rank(a)-rank(b), api.Sooner(*a, *b), cmp.Compare(b.CreatedAt, a.CreatedAt), b.Number-a.Number)
	})
	return slices.Clone(l.order)
}
