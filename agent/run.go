package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"qwenaudio/agent/git"
	"qwenaudio/assets"
	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/safefile"
)

// endTurn is ACP's reason for a turn that the agent saw through.
const endTurn = "end_turn"

// A runner takes one task from its start to its end.
type runner struct {
	m *Manager
	r *record // needs m.mu
	*job
	// task is the record as it was at the start.
	task     record
	baseline *git.Baseline
}

func (run *runner) run() {
	m, r := run.m, run.r
	m.Log.Info("task.started", "taskId", run.task.ID, "agent", run.task.Agent)
	if run.task.Kind == api.KindScheduled || run.task.Kind == api.KindHeartbeat { // nobody is watching these
		defer time.AfterFunc(run.world.Settings.Millis(config.ScheduledTimeout), func() { run.cancel(errTimedOut) }).Stop()
	}
	stopReason, err := "", run.prepare()
	if err == nil {
		stopReason, err = run.converse()
	}
	var found *comparison
	if run.baseline != nil {
		found = new(m.compare(run.task.ID, run.task.tree(), *run.baseline))
	}
	run.saveWork()

	m.mu.Lock()
	defer m.mu.Unlock()
	if found != nil && !run.overlapped {
		found.noteOn(r)
	}
	status := run.outcome(stopReason, err)
	r.Doing, r.ActiveAt = run.transcript.latest(r.StartedAt)
	run.conclude(status)
	m.Log.Info("task.ended", "taskId", r.ID, "status", status, "durationMs", r.ElapsedMs)
}

// conclude holds a result back until it is on disk, or the task is stopped. It needs m.mu, and lets go of that while it waits.
func (run *runner) conclude(status api.TaskStatus) {
	m := run.m
	for run.ctx.Err() == nil {
		err := m.finish(run.r, status)
		if err == nil {
			return
		}
		m.refused(err)
		m.mu.Unlock()
		select {
		case <-time.After(saveRetry):
		case <-run.ctx.Done():
		}
		run.saveWork()
		m.mu.Lock()
	}
	m.finishAnyway(run.r, status)
}

// update changes the record under the lock.
func (run *runner) update(change func(r *record)) {
	run.m.mu.Lock()
	defer run.m.mu.Unlock()
	change(run.r)
}

// prepare makes the task's directory ready, and takes the first snapshot.
func (run *runner) prepare() error {
	if run.task.Project == safefile.Resolved(run.agent.Workspace) {
		_ = os.MkdirAll(run.task.Project, safefile.DirMode) // a failure shows below
	}
	if run.task.Worktree != "" && run.task.Base == "" {
		if err := run.makeWorktree(); err != nil {
			return fmt.Errorf("its worktree could not be made: %w", err)
		}
	}
	if _, err := os.Stat(run.task.directory()); err != nil {
		return fmt.Errorf("its directory cannot be used: %w", err)
	}
	if run.task.InGit {
		run.snapshot()
	}
	return nil
}

// converse gives the task to the agent, in its thread's session if there is one.
func (run *runner) converse() (stopReason string, err error) {
	var earlier agentSession
	run.update(func(r *record) { earlier = run.m.sessions[r.thread()] })
	dir := run.task.directory()
	if earlier.Directory != dir { // agents hang or fail when a session moves
		earlier = agentSession{}
	}
	session, err := run.m.Pool.Open(run.ctx, run.agent, dir, earlier.ID)
	if err != nil {
		return "", err
	}
	defer session.Close()
	var history []api.Task
	run.update(func(r *record) {
		r.Session = agentSession{session.ID(), dir, run.agent.ResumeCommand(session.ID(), dir)}
		run.m.sessions[r.thread()] = r.Session
		if session.ContextLost() {
			r.Note = "the agent could not restore the earlier session, so it was told only of the requests and their results"
		}
		history = run.m.history(r)
		run.m.commit(r, api.TaskUpdated)
	})
	defer run.report()()
	text := run.brief.prompt(run.task, run.agent.Instructions, history, earlier.ID != "" && !session.ContextLost())
	return session.Prompt(run.ctx, text, run.brief.attachments(), listener{run.transcript, run})
}

func (run *runner) saveWork() {
	w := work{Brief: run.brief, Baseline: run.baseline}
	w.Plan, w.Steps = run.transcript.content()
	_, w.ActiveAt = run.transcript.latest(run.task.StartedAt)
	if err := run.m.store.saveWork(run.task.ID, w); err != nil {
		run.m.Log.Warn("tasks.store_failed", "taskId", run.task.ID, "message", err)
	}
}

// outcome gives the record its result or error, and says how it ended.
func (run *runner) outcome(stopReason string, err error) api.TaskStatus {
	r := run.r
	_, steps := run.transcript.content()
	r.Result = allText(steps)
	switch {
	case errors.Is(context.Cause(run.ctx), errCancelled):
		return api.StatusCancelled
	case err == nil && stopReason == endTurn:
		r.Result = run.answer(steps)
		return api.StatusCompleted
	case errors.Is(context.Cause(run.ctx), errTimedOut):
		r.Error = fmt.Sprintf("it reached the time limit of a scheduled task, %s: a follow-up continues it", config.ScheduledTimeout.Name)
	case run.ctx.Err() != nil:
		r.Error, r.Interrupted = interrupted, true
	case err != nil:
		r.Error = run.transcript.mask.Replace(err.Error())
	default:
		r.Error = fmt.Sprintf("the agent stopped before it was done (%s): a follow-up continues it", stopReason)
	}
	return api.StatusFailed
}

// answer is the last thing that the agent wrote. After a refusal most write nothing, and their last words promise what was not done.
func (run *runner) answer(steps []api.WorkStep) string {
	text, final := lastText(steps)
	if final || text != "" && run.refused == "" {
		return text
	}
	words := assets.Words[struct{ Refused, Silent string }]("work", run.brief.Locale)
	if run.refused != "" {
		return fmt.Sprintf(words.Refused, run.transcript.mask.Replace(run.refused))
	}
	return words.Silent
}
