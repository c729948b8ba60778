// Package llm is the one client for text models: any OpenAI-compatible endpoint.
package llm

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"qwenaudio/internal/transport"
)

// retryWaits are the pauses between the four attempts at a request.
var retryWaits = []time.Duration{250 * time.Millisecond, 500 * time.Millisecond, time.Second}

// stallLimit is the longest wait for the next chunk. A laptop's CPU may need
// minutes to read a long prompt for the first time.
const stallLimit = 3 * time.Minute

// An Endpoint is a model and where it is served.
type Endpoint struct {
	BaseURL string
	APIKey  string
	Model   string
	Network transport.Network
}

// Roles of a Message.
const (
	System     = openai.ChatMessageRoleSystem
	User       = openai.ChatMessageRoleUser
	Assistant  = openai.ChatMessageRoleAssistant
	ToolResult = openai.ChatMessageRoleTool
)

// A Message is one entry of a prompt.
type Message struct {
	Role   string
	Text   string
	Calls  []Call // made by the assistant
	CallID string // answered by a ToolResult
}

// A Call is the model's request to run a tool.
type Call struct {
	ID        string
	Name      string
	Arguments string
}

// A Tool is offered to the model.
type Tool struct {
	Name        string
	Description string
	Parameters  json.RawMessage // a JSON schema
}

// A Request asks for one reply.
type Request struct {
	Messages    []Message
	Tools       []Tool
	MaxTokens   int     // 0 leaves it to the server
	Temperature float32 // likewise
	// SkipThinking turns a reasoning model's thinking off. Some servers refuse it for other models.
	SkipThinking bool
	// Schema, if set, is the JSON schema that the reply's text must follow.
	Schema json.RawMessage
}

// A Reply is the model's whole answer.
type Reply struct {
	Text  string
	Calls []Call
	Usage Usage
	// CutShort means that the reply ran into a token limit.
	CutShort bool
	// Wait is how long the first chunk took.
	Wait time.Duration
}

// Usage counts a request's tokens, where the server tells them.
type Usage struct{ Input, Output int }

// Stream asks for a reply, and hands its text to write, which may be nil, as it
// arrives. Passing failures are retried, but never once the first chunk has
// come: the user may have heard it.
func (e Endpoint) Stream(ctx context.Context, request Request, write func(text string)) (Reply, error) {
	for attempt := 0; ; attempt++ {
		reply := replyBuilder{write: write, asked: time.Now()}
		err := e.attempt(ctx, request, &reply)
		switch {
		case ctx.Err() != nil:
			return Reply{}, ctx.Err()
		case err == nil:
			return reply.finish(), nil
		case reply.began || attempt == len(retryWaits) || !passing(err):
			return Reply{}, e.explain("language", err, len(request.Tools) > 0)
		}
		select {
		case <-time.After(retryWaits[attempt]):
		case <-ctx.Done():
			return Reply{}, ctx.Err()
		}
	}
}

func (e Endpoint) attempt(ctx context.Context, request Request, reply *replyBuilder) (err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	stalled := time.AfterFunc(stallLimit, func() { cancel(ErrStalled) })
	defer func() {
		stalled.Stop()
		if err != nil && errors.Is(context.Cause(ctx), ErrStalled) {
			err = ErrStalled
		}
		cancel(nil)
	}()

	stream, err := e.client().CreateChatCompletionStream(ctx, e.wireRequest(request))
	if err != nil {
		return err
	}
	defer stream.Close()
	for {
		chunk, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return reply.incomplete()
		}
		if err != nil {
			return err
		}
		stalled.Reset(stallLimit)
		if reply.add(chunk); reply.size > maxReplyBytes {
			return errEndless
		}
	}
}

func (e Endpoint) client() *openai.Client {
	settings := openai.DefaultConfig(e.APIKey)
	settings.BaseURL, settings.HTTPClient = e.BaseURL, e.Network.Client()
	return openai.NewClientWithConfig(settings)
}

func (e Endpoint) wireRequest(request Request) openai.ChatCompletionRequest {
	wire := openai.ChatCompletionRequest{
		Model:         e.Model,
		MaxTokens:     request.MaxTokens,
		Temperature:   request.Temperature,
		StreamOptions: &openai.StreamOptions{IncludeUsage: true},
	}
	if request.SkipThinking {
		wire.ReasoningEffort = "none"
	}
	if request.Schema != nil {
		wire.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type: openai.ChatCompletionResponseFormatTypeJSONSchema, JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: "reply", Schema: request.Schema},
		}
	}
	for _, message := range request.Messages {
		entry := openai.ChatCompletionMessage{Role: message.Role, Content: message.Text, ToolCallID: message.CallID}
		for _, call := range message.Calls {
			entry.ToolCalls = append(entry.ToolCalls, openai.ToolCall{
				ID: call.ID, Type: openai.ToolTypeFunction,
				Function: openai.FunctionCall{Name: call.Name, Arguments: call.Arguments},
			})
		}
		wire.Messages = append(wire.Messages, entry)
	}
	for _, tool := range request.Tools {
		wire.Tools = append(wire.Tools, openai.Tool{
			Type:     openai.ToolTypeFunction,
			Function: &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters},
		})
	}
	return wire
}
