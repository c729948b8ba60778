package agent

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"qwenaudio/agent/backend"
	"qwenaudio/agent/git"
	"qwenaudio/internal/api"
	"qwenaudio/internal/safefile"
)

// A Client is whoever asks for work.
type Client struct {
	World backend.World
	// Directory is where it was started; empty if that is not on this machine.
	Directory string
	Locale    string
	Zone      *time.Location
	// Preferences reads the user's standing directions.
	Preferences func() string
}

// A Request is a task to be.
type Request struct {
	api.NewTask
	Client
	// Words are exactly what the user said, if a model worded the objective.
	Words             string
	SessionID, TurnID string
	Recent            []api.Message
	Files             []backend.File
}

func (request *Request) check() error {
	request.Objective = strings.TrimSpace(request.Objective)
	switch {
	case request.Objective == "":
		return fail(ErrRequest, "a task needs an objective")
	case utf8.RuneCountInString(request.Objective) > api.MaxTextRunes:
		return fail(ErrRequest, "the objective is over the limit of %d characters", api.MaxTextRunes)
	}
	return nil
}

// Add returns once the task is on disk.
func (m *Manager) Add(request Request) (api.Task, error) {
	if err := request.check(); err != nil {
		return api.Task{}, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.broken != nil || m.ctx.Err() != nil {
		return api.Task{}, cmp.Or(m.broken, ErrStopping)
	}
	r, err := m.draft(request)
	if err != nil {
		return api.Task{}, err
	}
	if err := m.keep(r); err != nil {
		r.job.cancel(nil)
		return api.Task{}, fmt.Errorf("the task could not be saved, so it was not started: %w", err)
	}
	m.enlist(r)
	for queued, blocker := range m.queued {
		if queued == r {
			r.WaitsFor = blocker
		}
	}
	m.tell(r, api.TaskAccepted)
	m.dispatch()
	return m.show(r), nil
}

func (m *Manager) enlist(r *record) {
	m.next, m.records = max(m.next, r.Number+1), append(m.records, r)
	m.index(r)
}

func (m *Manager) keep(r *record) error {
	if err := r.job.brief.keepFiles(m.store.file(r.ID, ".files")); err != nil {
		return err
	}
	if err := m.store.saveWork(r.ID, work{Brief: r.job.brief}); err != nil {
		return err
	}
	return m.save(r)
}

func newID() string { return "work_" + uuid.NewString() }

func (m *Manager) newRecord(request Request) *record {
	return &record{stored: []byte(blankRecord), Origin: string(git.Find(safefile.Resolved(request.Directory))), Task: api.Task{
		ID: newID(), Number: m.next, Kind: "work", Status: api.StatusQueued, NotificationStatus: api.NotificationNone,
		Objective: request.Objective, Words: cmp.Or(request.Words, request.Objective), SessionID: request.SessionID, TurnID: request.TurnID,
		ReadOnly: request.ReadOnly, CreatedAt: time.Now().UnixMilli(),
	}}
}

func (m *Manager) draft(request Request) (*record, error) {
	r := m.newRecord(request)
	parent := &record{}
	if request.Follows != "" {
		var err error
		if parent, err = m.find(request.Follows); err != nil {
			return nil, err
		}
	}
	chosen, err := backend.Choose(request.World, cmp.Or(request.Agent, parent.Agent))
	if err != nil {
		return nil, failure{ErrNoAgent, err.Error()}
	}
	r.Agent, r.Mode, r.ParentID = chosen.Name, chosen.Mode, parent.ID
	if parent.Project != "" && request.Project == "" {
		r.Project, r.Subdirectory, r.InGit, r.Worktree, r.Base = parent.Project, parent.Subdirectory, parent.InGit, parent.Worktree, parent.Base
	} else if err := m.place(r, request, chosen.Workspace); err != nil {
		return nil, err
	}
	if chosen.Remote { // its work does not show in this machine's files
		r.InGit, r.Worktree, r.Base = false, "", ""
	}
	if request.Worktree && r.Worktree == "" {
		if err := m.giveWorktree(r); err != nil {
			return nil, err
		}
	}
	// A session moves to no other agent or directory: there, a new one is told of it instead.
	if r.Agent == parent.Agent && r.directory() == parent.directory() {
		r.Thread = parent.thread()
		if _, known := m.sessions[r.Thread]; !known {
			m.sessions[r.Thread] = parent.Session
		}
	}
	r.job = newJob(m.ctx, request.World, chosen, newBrief(request, r))
	return r, nil
}

// retry asks for a finished task again, as a new one.
func (m *Manager) retry(name string, client Client) (api.Task, error) {
	var old record
	task, err := m.with(name, func(r *record) error {
		if old = *r; !r.Status.Ended() {
			return fail(ErrState, "task %d is %s: only one that has ended can be retried", r.Number, r.Status)
		}
		if r.Kind == api.KindReminder {
			return fail(ErrState, "task %d is a reminder, which no agent runs", r.Number)
		}
		return nil
	})
	if err != nil {
		return task, err
	}
	w, err := m.store.readWork(old.ID)
	if err != nil {
		return task, err
	}
	request := Request{
		NewTask: api.NewTask{Objective: old.Objective, Follows: old.ParentID, Agent: old.Agent, Worktree: old.Worktree != "" || old.HadWorktree, ReadOnly: old.ReadOnly},
		Client:  client, Words: old.Words, SessionID: old.SessionID, Recent: w.Brief.Recent, Files: w.Brief.attachments(),
	}
	if old.ParentID == "" || old.Worktree == "" {
		request.Project = filepath.Join(old.Project, old.Subdirectory)
	}
	return m.Add(request)
}
