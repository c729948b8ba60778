package session

import (
	"context"
	"fmt"
	"slices"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/session/tools"
)

// approvalLimit is how long a tool call waits for the user, before it is refused.
const approvalLimit = 5 * time.Minute

// confirm has the user approve a call that needs it, and says why it may not run.
// The request ends with its client, so that a yes on a later connection runs nothing.
func (s *Session) confirm(run *toolRun) error {
	if run.tool.Confirm == nil {
		return nil
	}
	question := run.tool.Confirm(run.call)
	if question == nil {
		return nil
	}
	question.SessionID, question.TurnID, question.Asker = run.call.SessionID, run.call.TurnID, run.tool.Name
	ctx, cancel := context.WithTimeout(run.turn.joined, approvalLimit)
	defer cancel()
	request := s.desk.Post(*question)
	close(run.held)
	s.work.Push(func() {
		run.asked, run.withdraw, s.awaiting[request.ID] = true, cancel, run
		if s.past.find(run.turn.id).Cleared {
			cancel()
		}
		// A turn that begins meanwhile must know what its yes would be for.
		waiting := fmt.Sprintf(`{"status":"awaiting_approval","authorization_id":%q}`, request.ID)
		s.remember(run.turn, record{Kind: toolReturned, Call: &Call{ID: run.shown.ID, Result: waiting}})
	})
	decision := request.Wait(ctx)
	if decision == api.Once {
		return nil
	}
	s.work.Push(func() { run.refused = true })
	if decision == api.Reject {
		return tools.Errorf("rejected", "The user refused this, so it was not done.")
	}
	return tools.Errorf("not_approved", "The user did not approve this, so it was not done.")
}

// waitsForUser reports a turn that can go no further until a request is answered.
func (t *turn) waitsForUser() bool {
	open := slices.DeleteFunc(slices.Clone(t.runs), func(run *toolRun) bool { return run.result.JSON != "" })
	return len(open) > 0 && !slices.ContainsFunc(open, func(run *toolRun) bool { return !run.asked })
}

// followApproval has the voice tell of a call whose turn ended while it waited, unless the model has been told.
func (s *Session) followApproval(run *toolRun) {
	for id, waiting := range s.awaiting {
		if waiting == run {
			delete(s.awaiting, id)
		}
	}
	if t := run.turn; run.asked && !run.refused && !run.reported && s.current != t {
		t.client.outcomes = append(t.client.outcomes, run)
	}
}

// outcomeNotice is the model's cue to go on from calls that were approved by key.
func outcomeNotice(runs []*toolRun) *Notice {
	notice := &Notice{Origin: api.FromPermission, Context: "The user approved, and the call was made. Go on from its result."}
	for _, run := range runs {
		notice.Context += fmt.Sprintf("\n%s returned: %s", run.tool.Name, run.result.JSON)
		notice.sources = append(notice.sources, run.call.Sources.All()...)
	}
	return notice
}

// Outcome calls settle, which decides a request. If a call of this conversation waited
// on that, it returns the call's result and sources to the turn that is to tell of them.
func (s *Session) Outcome(ctx context.Context, teller *tools.Turn, requestID string, settle func() error) (string, error) {
	found := make(chan *toolRun, 1)
	s.work.Push(func() {
		run := s.awaiting[requestID]
		if run != nil {
			run.reported = true
		}
		found <- run
	})
	var run *toolRun
	select {
	case run = <-found:
	case <-ctx.Done():
		return "", ctx.Err()
	}
	if err := settle(); err != nil || run == nil {
		return "", err
	}
	select {
	case <-run.done:
	case <-ctx.Done():
		return unfinished, nil
	}
	for _, source := range run.call.Sources.All() {
		teller.Sources.Cite(source)
	}
	return run.result.JSON, nil
}
