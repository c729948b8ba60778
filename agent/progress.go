package agent

import (
	"context"
	"time"

	"qwenaudio/config"
	"qwenaudio/internal/api"
)

const (
	// progressEvery is the least time between two progress events of a task.
	progressEvery = 200 * time.Millisecond
	// savingShare keeps a long transcript from being rewritten without pause.
	savingShare = 20
)

// report tells of the task's progress and saves its partial output, until stop returns.
func (run *runner) report() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		patience := run.world.Settings.Millis(config.TaskStall)
		stall := time.NewTimer(patience)
		defer stall.Stop()
		for pause := progressEvery; ; {
			select {
			case <-ctx.Done():
				return
			case <-stall.C:
				run.showProgress(true)
				continue
			case <-run.transcript.changed:
			}
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
			stall.Reset(patience)
			began := time.Now()
			run.saveWork()
			pause = min(max(progressEvery, savingShare*time.Since(began)), 10*progressEvery)
			run.showProgress(false)
		}
	}()
	return func() {
		cancel()
		<-stopped
	}
}

func (run *runner) showProgress(stalled bool) {
	run.update(func(r *record) {
		r.Doing, r.ActiveAt = run.transcript.latest(r.StartedAt)
		r.Stalled = stalled && len(run.m.requestsOf(r.ID)) == 0
		run.m.tell(r, api.TaskProgress)
	})
}
