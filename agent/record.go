package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"qwenaudio/agent/backend"
	"qwenaudio/agent/git"
	"qwenaudio/internal/api"
)

// blankRecord has the fields that the Node edition expects of every task.
const blankRecord = `{"ownerId":"user_personal","parentWorkId":null,"sessionId":"","turnId":null,"startedAt":null,"completedAt":null,"elapsedMs":0,` +
	`"result":null,"error":null,"resultMetadata":null,"activity":[],"delegation":null,"authorization":null,"schedule":null}`

// A record is a task as it is stored.
type record struct {
	api.Task
	// Thread is the id of the first task of a chain of follow-ups.
	Thread string `json:"threadId,omitempty"`
	// Origin is the git project of the client that asked for it, if any.
	Origin string `json:"originProject,omitempty"`
	InGit  bool   `json:"inGit,omitempty"`
	// Subdirectory is where the agent works, below the project or worktree.
	Subdirectory string       `json:"subdirectory,omitempty"`
	Session      agentSession `json:"agentSession,omitzero"`
	// Before and After are its snapshots, and Base is the one that its worktree began as.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	Base   string `json:"worktreeBase,omitempty"`
	// HadWorktree says that it ran in one that has since been applied or discarded.
	HadWorktree bool `json:"hadWorktree,omitempty"`
	// UndoneAt is its last undo or redo, from which it stays listed anew.
	UndoneAt int64 `json:"undoneAt,omitempty"`
	// Mixed says that its changes may hold someone else's.
	Mixed       bool  `json:"mixed,omitempty"`
	DeliveredAt int64 `json:"notificationDeliveredAt,omitempty"`
	// StoredActivity keeps the Node edition's list out of Task.Activity, so that it stays as it was written.
	StoredActivity unparsed `json:"activity,omitzero"`

	// stored is its JSON as last written, with the fields that we do not know.
	stored json.RawMessage
	// job is there while it is active.
	job *job
	// world is that of the client that scheduled it, with its keys, if that was on this gateway.
	world *backend.World
	// lastSaid is what the heartbeat before this one answered.
	lastSaid string
}

type unparsed struct{}

func (*unparsed) UnmarshalJSON([]byte) error { return nil }

// An agentSession is where a thread's history is.
type agentSession struct {
	ID        string `json:"id"`
	Directory string `json:"directory"`
	// Resume is the shell command that opens it.
	Resume string `json:"resume,omitempty"`
}

func decodeRecord(stored json.RawMessage) (*record, error) {
	r := &record{stored: stored}
	if err := json.Unmarshal(stored, r); err != nil {
		return nil, err
	}
	if r.ID == "" || r.Status == "" {
		return nil, errors.New("a task has no id or no status")
	}
	return r, nil
}

// encode brings stored up to date. It rewrites only the fields that we changed.
func (r *record) encode() error {
	var was record
	if err := json.Unmarshal(r.stored, &was); err != nil {
		return err
	}
	before, _ := json.Marshal(&was) // plain values always encode
	after, _ := json.Marshal(r)
	r.stored = patched(r.stored, before, after)
	return nil
}

// patched is stored with the differences from before to after, in inner objects too.
func patched(stored, before, after json.RawMessage) json.RawMessage {
	all, old, now := fieldsOf(stored), fieldsOf(before), fieldsOf(after)
	if all == nil || now == nil {
		return after
	}
	for name := range old {
		if now[name] == nil {
			delete(all, name)
		}
	}
	for name, value := range now {
		if !bytes.Equal(value, old[name]) {
			all[name] = patched(all[name], old[name], value)
		}
	}
	stored, _ = json.Marshal(all)
	return stored
}

// fieldsOf is nil for anything but an object.
func fieldsOf(value json.RawMessage) (fields map[string]json.RawMessage) {
	if bytes.HasPrefix(value, []byte("{")) {
		_ = json.Unmarshal(value, &fields)
	}
	return fields
}

// number gives one to a task of the Node edition's, and leaves the rest of it as it was written.
func (r *record) number(n int) {
	r.Number = n
	r.stored = fmt.Appendf(nil, `%s,"number":%d}`, bytes.TrimSuffix(bytes.TrimSpace(r.stored), []byte("}")), n)
}

func (r *record) thread() string { return cmp.Or(r.Thread, r.ID) }

// tree is the working tree that it edits; empty outside git.
func (r *record) tree() git.Project {
	if !r.InGit {
		return ""
	}
	return git.Project(cmp.Or(r.Worktree, r.Project))
}

// directory is where its agent works.
func (r *record) directory() string {
	return filepath.Join(cmp.Or(r.Worktree, r.Project), r.Subdirectory)
}

// hidden marks the Node edition's own status queries.
func (r *record) hidden() bool { return r.Kind == "control" }

// end gives it a final status. A result waits to be heard, unless the user cancelled.
func (r *record) end(status api.TaskStatus, at time.Time) {
	r.Status, r.CompletedAt, r.Stalled, r.WaitsFor, r.Authorization = status, at.UnixMilli(), false, 0, nil
	if r.StartedAt > 0 {
		r.ElapsedMs = max(r.CompletedAt-r.StartedAt, 0)
	}
	if status != api.StatusCancelled && !r.hidden() && !r.silent() {
		r.NotificationStatus = api.NotificationPending
	}
}

// endEvent tells of the status that it ended in.
func (r *record) endEvent() api.Type { return api.Type("task." + r.Status) }

// shown is the task as clients see it.
func (r *record) shown() api.Task {
	task := r.Task
	task.WorkID, task.WorkState = task.ID, string(task.Status)
	if task.Status.Active() {
		task.WorkState = "active"
		if task.Doing != "" {
			task.Activity = []api.Activity{{Kind: "tool", Label: task.Doing}}
		}
		if task.StartedAt > 0 {
			task.ElapsedMs = time.Now().UnixMilli() - task.StartedAt
		}
	}
	return task
}
