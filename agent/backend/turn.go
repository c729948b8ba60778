package backend

import (
	"cmp"
	"context"
	"encoding/json"
	"sync"

	"qwenaudio/internal/api"
)

// A turn is one prompt in flight.
type turn struct {
	mode string
	to   Listener
	// ctx ends with the turn or its cancelling, and takes its questions with it.
	ctx      context.Context
	withdraw context.CancelFunc

	mu      sync.Mutex
	calls   map[string]*call
	spoke   bool
	refused bool
	over    bool
}

// An update is read with types of our own, since the SDK's drop a whole message for one part that they do not know.
type update struct {
	Kind    string `json:"sessionUpdate"`
	Entries []struct{ Content, Status string }
	callUpdate
}

// A block is a piece of content.
type block struct {
	Type, Text, Name, URI string
	Resource              struct{ URI, Text string }
}

func (b block) markdown() string {
	switch b.Type {
	case "text":
		return b.Text
	case "resource":
		return cmp.Or(b.Resource.Text, b.Resource.URI)
	case "resource_link":
		return "[" + b.Name + "](" + b.URI + ")"
	case "":
		return ""
	}
	return "[" + b.Type + "]"
}

// decode fills what it can: encoding/json passes over a field of the wrong type, and goes on.
func decode[T any](data []byte) (value T) {
	_ = json.Unmarshal(data, &value)
	return value
}

func (p *process) update(params []byte) {
	notice := decode[struct {
		SessionID string
		Update    update
	}](params)
	p.mu.Lock()
	t := p.turns[notice.SessionID]
	p.mu.Unlock()
	if t != nil {
		t.apply(notice.Update)
	}
}

func (t *turn) apply(u update) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.over {
		return
	}
	switch u.Kind {
	case "agent_message_chunk":
		chunk := decode[block](u.Content).markdown()
		t.spoke = t.spoke || chunk != ""
		t.to.Text(chunk)
	case "agent_thought_chunk":
		t.to.Text("")
	case "plan":
		steps := make([]api.PlanStep, len(u.Entries))
		for i, entry := range u.Entries {
			steps[i] = api.PlanStep{Text: entry.Content, Status: entry.Status}
		}
		t.to.Plan(steps)
	case "tool_call", "tool_call_update":
		t.to.Step(u.ToolCallID, t.merge(u.callUpdate).step())
	}
}

// merge adds news of a tool call to what is known of it.
func (t *turn) merge(u callUpdate) *call {
	t.spoke = true
	c := t.calls[u.ToolCallID]
	if c == nil || u.ToolCallID == "" {
		c = &call{}
		t.calls[u.ToolCallID] = c
	}
	c.merge(u)
	return c
}
