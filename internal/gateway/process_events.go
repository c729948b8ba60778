package gateway

import (
	"cmp"
	"sync/atomic"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/usage"
)

// CoPaw's statuses.
const (
	created    = "created"
	inProgress = "in_progress"
	completed  = "completed"
	failed     = "failed"
)

// A processEvent is the state of a response, or of a message or content within it.
type processEvent struct {
	Sequence *int          `json:"sequence_number"` // null when it is nested in another
	Object   string        `json:"object"`
	Status   string        `json:"status"`
	Error    *processError `json:"error"`
	ID       string        `json:"id,omitempty"`
	Type     string        `json:"type,omitempty"`

	SessionID   string         `json:"session_id,omitempty"`
	CreatedAt   int64          `json:"created_at,omitempty"` // Unix seconds
	CompletedAt int64          `json:"completed_at,omitempty"`
	Output      []processEvent `json:"output,omitzero"`
	Usage       *processUsage  `json:"usage,omitempty"`

	Role    api.Role       `json:"role,omitempty"`
	Content []processEvent `json:"content,omitempty"`

	*processText
}

type processText struct {
	Text      string `json:"text"`
	Delta     *bool  `json:"delta"`
	Index     int    `json:"index"`
	MessageID string `json:"msg_id"`
}

type processError struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

type processUsage struct {
	Input  int64 `json:"input_tokens"`
	Output int64 `json:"output_tokens"`
}

// A processRun retells one turn as CoPaw would.
type processRun struct {
	out       *stream
	sequence  int
	messageID string
	response  processEvent

	inputTokens, outputTokens atomic.Int64
}

func (run *processRun) count(tokens usage.Tokens) {
	run.inputTokens.Add(int64(tokens.Input))
	run.outputTokens.Add(int64(tokens.Output))
}

// emit returns the event as it is when nested.
func (run *processRun) emit(event processEvent, status string) processEvent {
	event.Status = status
	numbered := event
	numbered.Sequence = new(run.sequence)
	run.sequence++
	run.out.write(numbered)
	return event
}

func (run *processRun) begin() {
	run.emit(run.response, created)
	run.emit(run.response, inProgress)
	run.response.Output = []processEvent{}
}

func (run *processRun) message(content ...processEvent) processEvent {
	return processEvent{Object: "message", ID: run.messageID, Type: "message", Role: api.Assistant, Content: content}
}

func (run *processRun) text(text string, delta *bool) processEvent {
	return processEvent{Object: "content", Type: "text", processText: &processText{Text: text, Delta: delta, MessageID: run.messageID}}
}

// follow takes one event of the turn, and reports whether it was the last.
func (run *processRun) follow(event api.Event) (done bool) {
	response := &run.response
	switch {
	case event.Type == api.ResponseStarted:
		run.emit(run.message(), inProgress)
	case event.Type == api.TranscriptDelta && event.Role == api.Assistant:
		run.emit(run.text(event.Content, new(true)), inProgress)
	case event.Type == api.TranscriptFinal && event.Role == api.Assistant:
		whole := run.emit(run.text(event.Content, nil), completed)
		response.Output = append(response.Output, run.emit(run.message(whole), completed))
	case event.Type == api.Error:
		response.Error = &processError{cmp.Or(event.Code, failed), event.Message}
	case event.Type == api.ResponseInterrupted:
		response.Error = &processError{"interrupted", "another turn in this session took its place"}
	case event.Type == api.TurnDone:
		response.CompletedAt, response.Usage = time.Now().Unix(), &processUsage{run.inputTokens.Load(), run.outputTokens.Load()}
		if response.Error != nil {
			run.emit(*response, failed)
		} else {
			run.emit(*response, completed)
		}
	}
	return event.Type == api.TurnDone
}
