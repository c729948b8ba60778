package agent

import (
	"errors"

	"qwenaudio/agent/git"
	"qwenaudio/internal/api"
	"qwenaudio/internal/safefile"
)

// A task's snapshots are kept under its id and these.
const (
	beforeRef = "/before"
	afterRef  = "/after"

	indexSuffix  = ".index"
	maxDiffBytes = 2 << 20
)

func noSnapshot(err error) string {
	return "no snapshot could be taken, so it cannot be undone: " + err.Error()
}

// ownFiles change during every task, and may lie in its project, as they do in a repository of ~/.config.
func (m *Manager) ownFiles() []string {
	return []string{safefile.Resolved(m.World.Dirs.Runtime), safefile.Resolved(m.store.dir), safefile.Resolved(m.store.path)}
}

// snapshot records the working tree before the agent touches it. A task runs even if this fails.
func (run *runner) snapshot() {
	tree := run.task.tree()
	baseline, err := tree.Begin(run.m.store.file(run.task.ID, indexSuffix), run.m.ownFiles()...)
	if err == nil {
		err = tree.Keep(run.task.ID+beforeRef, baseline.Tree)
	}
	if err != nil {
		run.update(func(r *record) { r.Note = noSnapshot(err) })
		return
	}
	run.baseline = &baseline
	run.saveWork()
	run.update(func(r *record) { r.Before = baseline.Tree })
}

// A comparison is what the second snapshot found.
type comparison struct {
	before, after string
	changes       []git.Change
	err           error
}

func (m *Manager) compare(id string, tree git.Project, baseline git.Baseline) comparison {
	found := comparison{before: baseline.Tree}
	if found.after, found.err = tree.End(m.store.file(id, indexSuffix), baseline); found.err != nil || found.after == found.before {
		return found
	}
	kept := make(chan error)
	go func() { kept <- tree.Keep(id+afterRef, found.after) }()
	found.changes, found.err = tree.Changes(found.before, found.after)
	found.err = errors.Join(found.err, <-kept)
	return found
}

func (c comparison) noteOn(r *record) {
	if c.err != nil {
		r.Note = noSnapshot(c.err)
		return
	}
	sum := api.Changes{Files: len(c.changes)}
	for _, change := range c.changes {
		sum.Added, sum.Removed = sum.Added+change.Added, sum.Removed+change.Removed
	}
	r.Before, r.After, r.Changes = c.before, c.after, &sum
}

// diff is empty if the project is gone.
func (r *record) diff() string {
	if r.After == "" || r.After == r.Before {
		return ""
	}
	diff, _ := git.Project(r.Project).Diff(r.Before, r.After, maxDiffBytes)
	return diff
}
