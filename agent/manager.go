// Package agent runs the user's tasks on coding agents, and keeps them.
package agent

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"qwenaudio/agent/backend"
	"qwenaudio/agent/git"
	"qwenaudio/agent/schedule"
	"qwenaudio/internal/api"
	"qwenaudio/internal/approval"
	"qwenaudio/internal/queue"
)

// Options are what a Manager needs of the gateway.
type Options struct {
	// World is the gateway's own. It says where tasks are kept, and runs those that an earlier gateway left queued.
	World backend.World
	Pool  *backend.Pool
	Desk  *approval.Desk
	Log   *slog.Logger
	// Publish must not wait.
	Publish func(api.Event)
	// Stay keeps the gateway from leaving, unless it already is, until Leave.
	Stay  func() bool
	Leave func()
	// Hold is told whether a schedule is waiting, for which the gateway must stay, though it may be replaced.
	Hold func(bool)
	// Preferences reads the user's standing directions, for a task whose time has come.
	Preferences func() string
}

// A Manager is safe for use from any goroutine.
type Manager struct {
	Options
	ctx     context.Context
	store   *store
	runners sync.WaitGroup
	loaded  chan struct{}
	unread  unreadSet
	state   atomic.Pointer[api.Store]
	// scheduled says that the timetable is not empty.
	scheduled atomic.Bool

	// mu is held from a change until it is on disk, so nothing unsaved is ever seen.
	mu      sync.Mutex
	records []*record          // oldest first
	byName  map[string]*record // by id, and by number
	active  []*record
	// timetable is the tasks that wait for their time, and alarm is set for the first of them.
	timetable []*record
	alarm     *schedule.Alarm
	// sessions holds the latest session of each thread.
	sessions map[string]agentSession
	// reserved are the working trees that an undo, apply or discard is changing.
	reserved map[git.Project]bool
	watchers map[*queue.Queue[api.Event]]string
	next     int
	staying  bool
	folding  *time.Timer
	sweptAt  time.Time
	// unsaved are the changed tasks that the disk has refused, which retrying offers it again.
	unsaved  []*record
	retrying *time.Timer
	// refusing says that the store's warning is of a failed write, and ends with one that succeeds.
	refusing bool
	// broken is why the files may not be written.
	broken error
}

// Open reads the stored tasks in the background. When ctx ends, running tasks are interrupted; queued ones stay queued.
func Open(ctx context.Context, options Options) *Manager {
	path := options.World.Dirs.Tasks(options.World.Settings)
	m := &Manager{
		Options: options, ctx: ctx, store: newStore(path), loaded: make(chan struct{}), byName: map[string]*record{},
		sessions: map[string]agentSession{}, reserved: map[git.Project]bool{}, watchers: map[*queue.Queue[api.Event]]string{},
	}
	m.alarm = schedule.NewAlarm(m.ring)
	m.Hold(true) // until it is known whether any is
	m.mu.Lock()
	go func() {
		defer m.mu.Unlock()
		defer close(m.loaded)
		m.load()
		m.setAlarm()
	}()
	context.AfterFunc(ctx, func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.dispatch()
	})
	return m
}

// Close follows the end of Open's context. It leaves tasks.json whole.
func (m *Manager) Close() {
	m.mu.Lock()
	m.dispatch() // after this, nothing more starts
	m.setAlarm()
	m.mu.Unlock()
	m.runners.Wait()
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, timer := range []*time.Timer{m.folding, m.retrying} {
		if timer != nil {
			timer.Stop()
		}
	}
	if m.store.journalBytes > 0 || len(m.unsaved) > 0 || m.store.overwritten() {
		m.fold()
	}
	m.broken = ErrStopping
}

// Act does one thing to a task, and returns it; after a retry, the new one.
func (m *Manager) Act(name string, action api.TaskAction, client Client) (api.Task, error) {
	switch action {
	case api.RetryTask:
		return m.retry(name, client)
	case api.UndoTask:
		return m.undo(name)
	case api.RedoTask:
		return m.redo(name)
	case api.ReadTask:
		return m.MarkRead(name)
	case api.IsolateTask:
		return m.isolate(name)
	case api.PauseSchedule, api.ResumeSchedule:
		return m.pause(name, action == api.PauseSchedule)
	case api.RunSchedule:
		return m.runNow(name)
	case api.ApplyTask, api.DiscardTask:
		return m.closeWorktree(name, action == api.ApplyTask)
	}
	return api.Task{}, fail(ErrRequest, "%.40q is not something that can be done to a task", action)
}

func (m *Manager) tell(r *record, kind api.Type) {
	task := m.show(r)
	m.unread.note(task)
	event := api.Event{Type: kind, Task: &task}
	m.Publish(event)
	m.tellWatchers(event)
}

func (m *Manager) tellWatchers(event api.Event) {
	for events, id := range m.watchers {
		if id == event.Task.ID {
			events.Push(event)
		}
	}
}
