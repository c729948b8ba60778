package agent

import (
	"cmp"
	"slices"
	"strings"

	"qwenaudio/internal/api"
)

// allWell is the answer of a heartbeat that has nothing to say.
const allWell = "HEARTBEAT_OK"

// Beat gives the heartbeat's checklist to the default agent, in the workspace, unless it still has the last.
// It takes the place of the last beat if that had nothing to say, so that those do not pile up.
func (m *Manager) Beat(checklist string, client Client) (api.Task, error) {
	request := Request{NewTask: api.NewTask{Objective: checklist}, Client: client}
	if err := request.check(); err != nil {
		return api.Task{}, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	last, spare := m.lastBeat()
	switch {
	case m.broken != nil || m.ctx.Err() != nil:
		return api.Task{}, cmp.Or(m.broken, ErrStopping)
	case last.job != nil:
		return m.show(last), fail(ErrState, "the heartbeat is already running, as task %d", last.Number)
	}
	r, failed := m.draft(request)
	if failed != nil { // it is told as a result, since nobody is there to take an error
		r = m.newRecord(request)
	}
	r.Kind, r.lastSaid = api.KindHeartbeat, last.said()
	if spare {
		r.ID, r.Number = last.ID, last.Number
		delete(m.sessions, r.ID)
		m.records = slices.DeleteFunc(m.records, func(other *record) bool { return other == last })
	}
	m.enlist(r)
	if failed == nil {
		failed = m.keep(r)
	}
	if failed != nil {
		r.Error = failed.Error()
		m.finishAnyway(r, api.StatusFailed)
		return m.show(r), nil
	}
	m.tell(r, api.TaskAccepted)
	m.dispatch()
	return m.show(r), nil
}

// lastBeat is blank if there was none. It is spare if nothing of it is worth keeping.
func (m *Manager) lastBeat() (last *record, spare bool) {
	for at, r := range slices.Backward(m.records) {
		if r.Kind == api.KindHeartbeat {
			followed := slices.ContainsFunc(m.records[at:], func(other *record) bool { return other.ParentID == r.ID })
			return r, r.Routine() && !followed && (r.Changes == nil || r.Changes.Files == 0)
		}
	}
	return &record{}, false
}

func (r *record) said() string { return strings.TrimSpace(cmp.Or(r.Error, r.Result)) }

// silent reports a heartbeat that has ended with nothing new to say.
func (r *record) silent() bool {
	if r.Kind != api.KindHeartbeat {
		return false
	}
	bare := strings.Trim(r.said(), "*`\".。! \n")
	return r.Interrupted || r.said() == r.lastSaid || bare == "" || strings.HasSuffix(bare, allWell)
}
