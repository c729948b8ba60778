// Package approval holds the requests that wait for the user's yes or no.
// Agents and the voice's tools share it, so there is one way to be asked and one to answer.
package approval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"qwenaudio/internal/api"
)

// settledKept is how many answers are remembered, so that a repeated one gets the first.
const settledKept = 256

// ErrUnknown means that no request has the id.
var ErrUnknown = errors.New("there is no such request")

// A Desk is safe for use from any goroutine.
type Desk struct {
	changed func(api.Authorization)

	mu      sync.Mutex
	pending []*Request
	settled []api.Authorization
	// firstSince is when a request last moved up to be the first.
	firstSince int64
}

// A Request is one that was posted.
type Request struct {
	// Authorization is as it was posted.
	api.Authorization
	desk    *Desk
	decided chan api.Decision
}

// NewDesk calls changed, in order and under its lock, with each request as it is posted and as it is settled.
func NewDesk(changed func(api.Authorization)) *Desk { return &Desk{changed: changed} }

// Post puts a question to the user. The caller must Wait.
func (d *Desk) Post(question api.Authorization) *Request {
	question.ID = "auth_" + strings.ReplaceAll(uuid.NewString(), "-", "")
	question.Status, question.CreatedAt = api.Pending, time.Now().UnixMilli()
	if question.Choices == nil {
		question.Choices = []api.Decision{api.Once, api.Reject}
	}
	request := &Request{Authorization: question, desk: d, decided: make(chan api.Decision, 1)}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.pending = append(d.pending, request)
	d.changed(question)
	return request
}

// Wait returns the decision, or "" if ctx ends first, which withdraws the request.
func (r *Request) Wait(ctx context.Context) api.Decision {
	defer context.AfterFunc(ctx, func() {
		r.desk.mu.Lock()
		defer r.desk.mu.Unlock()
		r.desk.close(r, api.Withdrawn, "")
	})()
	return <-r.decided
}

// Settle decides a request. One that is already settled keeps its first decision.
func (d *Desk) Settle(id string, decision api.Decision) (api.Authorization, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if at := slices.IndexFunc(d.settled, func(a api.Authorization) bool { return a.ID == id }); at >= 0 {
		return d.settled[at], nil
	}
	at := slices.IndexFunc(d.pending, func(r *Request) bool { return r.ID == id })
	if at < 0 {
		return api.Authorization{}, ErrUnknown
	}
	request := d.pending[at]
	switch {
	case !slices.Contains(request.Choices, decision):
		return api.Authorization{}, fmt.Errorf("the decision on this request must be one of %v", request.Choices)
	case decision == api.Reject:
		return d.close(request, api.Denied, decision), nil
	}
	return d.close(request, api.Approved, decision), nil
}

// Pending lists the open requests, oldest first.
func (d *Desk) Pending() (pending []api.Authorization) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, request := range d.pending {
		pending = append(pending, request.Authorization)
	}
	if len(pending) > 0 {
		pending[0].FirstSince = d.firstSince
	}
	return pending
}

// close needs d.mu.
func (d *Desk) close(request *Request, status string, decision api.Decision) api.Authorization {
	outcome := request.Authorization
	outcome.Status, outcome.Decision = status, decision
	if at := slices.Index(d.pending, request); at >= 0 {
		d.pending = slices.Delete(d.pending, at, at+1)
		if at == 0 && len(d.pending) > 0 {
			d.firstSince = time.Now().UnixMilli()
		}
		d.settled = append(d.settled[max(len(d.settled)-settledKept, 0):], outcome)
		d.changed(outcome)
		request.decided <- decision
	}
	return outcome
}
