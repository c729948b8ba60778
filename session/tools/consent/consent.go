// Package consent is the tool by which the model passes on a spoken yes or no.
// The model only proposes: the program checks the turn and the user's own words.
package consent

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/approval"
	"qwenaudio/session/tools"
)

// A Clerk takes one client's spoken answers.
type Clerk struct {
	// Answerable lists the pending requests that this client's words may settle, the likeliest first.
	Answerable func() []api.Authorization
	// Heard reports whether the question about a request had finished playing by a time.
	Heard func(id string, by time.Time) bool
	// Settle decides a request. For one of the voice's own calls, it also returns that call's result.
	Settle func(ctx context.Context, turn *tools.Turn, id string, decision api.Decision) (result string, err error)

	mu       sync.Mutex
	lastTurn string // that settled a request: one yes covers one
}

type answer struct {
	ID       string       `json:"authorization_id"`
	Decision api.Decision `json:"decision"`
}

type receipt struct {
	Status string `json:"status"`
	answer
	Result json.RawMessage `json:"result,omitempty"`
}

// Tool is respond_agent_permission.
func (c *Clerk) Tool() tools.Tool {
	return tools.Tool{
		Name:        "respond_agent_permission",
		Description: "Pass on the user's answer to a pending request for approval. A plain yes is once; always and task (everything for this task) only if they say so.",
		Parameters: json.RawMessage(`{"type":"object","properties":{"authorization_id":{"type":"string"},` +
			`"decision":{"type":"string","enum":["once","always","task","reject"]}},"required":["authorization_id","decision"]}`),
		Run:     c.respond,
		Outside: true,
		Timeout: 2 * tools.UsualTimeout, MaxResultBytes: 2 * tools.UsualMaxResult, // it may wait for another tool
	}
}

func (c *Clerk) respond(ctx context.Context, call tools.Call) (any, error) {
	given := tools.Arguments[answer](call)
	requests := c.Answerable()
	at := slices.IndexFunc(requests, func(request api.Authorization) bool { return given.ID == "" || request.ID == given.ID })
	if at < 0 {
		return nil, tools.Errorf("permission_not_pending", "No such request can be answered here. If one is on the screen, the user can answer it by key.")
	}
	request := requests[at]
	if !slices.Contains([]api.Decision{api.Once, api.Always, api.WholeTask, api.Reject}, given.Decision) {
		return nil, tools.Errorf("invalid_permission_response", "The decision must be once, always, task or reject.")
	}
	decision := approval.Agree(call.Words(ctx), given.Decision)
	// Words that began while another request was ahead of this one were meant for that.
	early := call.Began.UnixMilli() < max(request.CreatedAt, request.FirstSince)
	// With no key to show that the user meant it, a yes must follow the whole question.
	early = early || call.HandsFree && decision != api.Reject && !c.Heard(request.ID, call.Began)
	if call.Unprompted || early || decision == "" || !c.firstOfTurn(call.TurnID) {
		return nil, tools.Errorf("invalid_permission_response", "The user has not clearly said so since the question. It is still pending: ask for a yes or a no.")
	}
	if !slices.Contains(request.Choices, decision) {
		decision = api.Once
	}
	result, err := c.Settle(ctx, call.Turn, request.ID, decision)
	return receipt{"submitted", answer{request.ID, decision}, json.RawMessage(result)}, err
}

func (c *Clerk) firstOfTurn(id string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	first := c.lastTurn != id
	c.lastTurn = id
	return first
}
