package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"qwenaudio/agent/backend"
	"qwenaudio/agent/git"
	"qwenaudio/config"
	"qwenaudio/internal/api"
)

var (
	errCancelled = errors.New("cancelled by the user")
	errTimedOut  = errors.New("it reached the time limit of a scheduled task")
)

// A job is what an active task has in memory alone.
type job struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	// done closes once the task has ended.
	done       chan struct{}
	world      backend.World
	agent      backend.Agent
	brief      brief
	transcript *transcript

	// The rest is under the manager's lock.
	allowAll bool
	refused  string // what the user last refused
	// overlapped says that it only reads, and another task was at work in its tree.
	overlapped bool
}

func newJob(ctx context.Context, world backend.World, agent backend.Agent, b brief) *job {
	j := &job{done: make(chan struct{}), world: world, agent: agent, brief: b, transcript: newTranscript(newMask(world))}
	j.ctx, j.cancel = context.WithCancelCause(ctx)
	return j
}

func (j *job) limit() int {
	limit := j.world.Settings.Int(config.TaskLimit)
	if own := j.world.Settings.Int(config.TaskOwnerLimit); own > 0 {
		return min(limit, own)
	}
	return limit
}

// dispatch starts, oldest first, every queued task that can start. It follows each change that could free one.
func (m *Manager) dispatch() {
	m.stayWhile(len(m.active) > 0 && m.ctx.Err() == nil)
	if m.ctx.Err() != nil {
		return
	}
	running := 0
	for _, r := range m.active {
		if r.Status != api.StatusQueued {
			running++
		}
	}
	for r, blocker := range m.queued {
		switch {
		case blocker == 0 && running < r.job.limit() && !m.reserved[r.tree()]:
			running++
			if err := m.start(r); err != nil {
				m.retrySaving(err)
				return
			}
		case blocker != r.WaitsFor:
			r.WaitsFor = blocker
			m.tell(r, api.TaskUpdated)
		}
	}
}

func (m *Manager) stayWhile(needed bool) {
	if needed && !m.staying {
		m.staying = m.Stay()
	} else if !needed && m.staying {
		m.staying = false
		m.Leave()
	}
}

// queued yields the queued tasks, oldest first, each with the number of the task just ahead of it, or 0:
// one of its thread, or one that takes turns with it in a working tree.
func (m *Manager) queued(yield func(r *record, blocker int) bool) {
	threads, trees := map[string]int{}, map[git.Project]int{}
	claim := func(r *record) (blocker int) {
		blocker, threads[r.thread()] = threads[r.thread()], r.Number
		// In a worktree even readers do, since the first task must make it.
		if r.InGit && (!r.ReadOnly || r.Worktree != "") {
			blocker, trees[r.tree()] = cmp.Or(blocker, trees[r.tree()]), r.Number
		}
		return blocker
	}
	for _, r := range m.active {
		if r.Status != api.StatusQueued {
			claim(r)
		}
	}
	for _, r := range m.active {
		if r.Status == api.StatusQueued && !yield(r, claim(r)) {
			return
		}
	}
}

// start runs nothing that the disk still has as queued, since a crash would then run it twice.
func (m *Manager) start(r *record) error {
	now := time.Now().UnixMilli()
	err := m.attempt(r, func() {
		r.Status, r.StartedAt, r.ActiveAt, r.WaitsFor, r.Mode = api.StatusRunning, now, now, 0, r.job.agent.Mode
	})
	if err != nil {
		return err
	}
	for _, other := range m.active {
		if other != r && other.Status != api.StatusQueued && other.tree() == r.tree() {
			r.job.overlapped = r.ReadOnly
			other.job.overlapped = other.ReadOnly
		}
	}
	m.tell(r, api.TaskRunning)
	m.runners.Go((&runner{m: m, r: r, job: r.job, task: *r}).run)
	return nil
}

// finish ends an active or scheduled task, unless the disk refuses.
func (m *Manager) finish(r *record, status api.TaskStatus) error {
	err := m.attempt(r, func() { m.end(r, status) })
	if err == nil {
		m.retire(r)
	}
	return err
}

// finishAnyway is finish for a task that cannot wait for the disk.
func (m *Manager) finishAnyway(r *record, status api.TaskStatus) {
	if err := m.finish(r, status); err != nil {
		m.end(r, status)
		m.retrySaving(err, r)
		m.retire(r)
	}
}

func (m *Manager) end(r *record, status api.TaskStatus) {
	r.end(status, time.Now())
	if r.Base == "" && !slices.ContainsFunc(m.active, func(other *record) bool { return other != r && other.Worktree == r.Worktree }) {
		r.Worktree = "" // it was never made
	}
}

// retire tells of a task's end, and makes way for the next.
func (m *Manager) retire(r *record) {
	if j := r.job; j != nil {
		j.cancel(nil)
		defer close(j.done)
		r.job, m.active = nil, slices.DeleteFunc(m.active, func(other *record) bool { return other == r })
	}
	if r.Routine() {
		m.tell(r, api.TaskUpdated)
	} else {
		m.tell(r, r.endEvent())
	}
	m.dispatch()
}

// Cancel returns once the task has stopped, or ctx has ended.
func (m *Manager) Cancel(ctx context.Context, name string) (api.Task, error) {
	var stopping *job
	task, err := m.with(name, func(r *record) error {
		switch {
		case r.Status.Ended():
			return fail(ErrState, "task %d has already ended", r.Number)
		case r.Status == api.StatusQueued || r.Status == api.StatusScheduled:
			defer m.setAlarm()
			return m.finish(r, api.StatusCancelled)
		case r.Status == api.StatusRunning:
			r.Status = api.StatusCancelling
			r.job.cancel(errCancelled)
			m.commit(r, api.TaskCancelling)
		}
		stopping = r.job
		return nil
	})
	if stopping == nil {
		return task, err
	}
	select {
	case <-stopping.done:
	case <-ctx.Done():
	}
	return m.Get(task.ID)
}
