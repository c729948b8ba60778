package external

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"qwenaudio/internal/mcpclient"
	"qwenaudio/internal/transport"
)

const (
	maxOffers = 2000
	// codeRejected is how the SDK marks a request that failed at the level of HTTP.
	codeRejected = -32005
	mcpFailed    = "frontend_mcp_tool_failed"
)

type mcpLink struct {
	session *mcp.ClientSession
	process *process // nil over HTTP
	limit   mcpclient.Limit
}

func (t target) dialMCP(ctx context.Context, lost func(error)) (link, []Offer, error) {
	l := &mcpLink{}
	var offers []Offer
	var err error
	if t.endpoint.URL != "" {
		l.session, err = mcpclient.ConnectHTTP(ctx, t.network, t.endpoint.URL, t.endpoint.Header(), &l.limit)
	} else if l.process, err = startProcess(t.endpoint, t.secrets, &l.limit); err == nil {
		l.session, err = mcpclient.Connect(ctx, l.process.transport)
	}
	if err == nil {
		offers, err = l.list(ctx, transport.OtherMachine(t.endpoint.URL))
	}
	if err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		} else {
			err = l.explain(err)
		}
		l.close()
		return nil, nil, err
	}
	go func() { lost(l.explain(l.session.Wait())) }()
	return l, offers, nil
}

func (l *mcpLink) list(ctx context.Context, sentTo string) (offers []Offer, err error) {
	for tool, err := range l.session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		if len(offers) == maxOffers {
			return nil, fmt.Errorf("it offers more than %d tools", maxOffers)
		}
		offers = append(offers, Offer{Name: tool.Name, Description: tool.Description, Schema: objectSchema(tool.InputSchema), SentTo: sentTo})
	}
	return offers, nil
}

// objectSchema is a schema in the form that every model's API takes, or nil. A bad one would fail whole turns.
func objectSchema(written any) json.RawMessage {
	schema, ok := written.(map[string]any)
	if !ok || schema["type"] != nil && schema["type"] != "object" {
		return nil
	}
	tidy := map[string]any{"type": "object", "properties": struct{}{}}
	for keyword, value := range schema {
		if keyword != "$schema" && value != nil {
			tidy[keyword] = value
		}
	}
	return encode(tidy)
}

// explain gives the cause of a failure of the connection, without the SDK's account of where it was noticed.
func (l *mcpLink) explain(err error) error {
	if over := l.limit.Err(); over != nil {
		return over
	}
	if l.process != nil {
		if exit := l.process.exit(); exit != nil {
			return exit
		}
	}
	if err == nil {
		return errors.New("it closed the connection")
	}
	if cause := withoutURL(err); !errors.Is(cause, err) {
		return cause
	}
	message := err.Error()
	if at := strings.LastIndex(message, `": `); at >= 0 {
		message = message[at+3:]
	}
	return errors.New(strings.ReplaceAll(message, "rejected by transport: ", ""))
}

// answered reports an error that the server itself gave to a request, after which the link is as good as before.
func answered(err error) (*jsonrpc.Error, bool) {
	answer, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok || errors.Is(err, mcp.ErrConnectionClosed) {
		return nil, false
	}
	return answer, answer.Code == jsonrpc.CodeInvalidParams || answer.Code == jsonrpc.CodeMethodNotFound || !errors.Is(err, &jsonrpc.Error{Code: codeRejected})
}

// check spares an approved write from failing on a session that the server has forgotten.
func (l *mcpLink) check(ctx context.Context) error {
	if l.session.ID() == "" {
		return nil
	}
	err := l.session.Ping(ctx, nil)
	if _, alive := answered(err); err == nil || alive {
		return nil
	}
	return lostError{l.explain(err)}
}

func (l *mcpLink) call(ctx context.Context, tool string, given arguments, _ bool) (result, error) {
	reply, err := l.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: given})
	if refusal, ok := answered(err); ok {
		return result{Code: mcpFailed, Text: refusal.Message}, nil
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return result{}, err
	case err != nil:
		return result{}, lostError{l.explain(err)}
	case reply.NeedsInput():
		return result{Code: mcpFailed, Text: "The server asked for more input, which is not supported."}, nil
	}
	answer := result{Text: mcpclient.Text(reply)}
	if reply.StructuredContent != nil && !repeats(reply.StructuredContent, answer.Text) {
		answer.Structured = encode(reply.StructuredContent)
	}
	if answer.Text == "" && answer.Structured == nil && len(reply.Content) > 0 {
		answer.Text = "(The answer holds no text.)"
	}
	if reply.IsError {
		answer.Code = mcpFailed
	}
	return answer, nil
}

// repeats reports structured content that says only what the text does. Most servers send both, which doubles the model's reading.
func repeats(structured any, text string) bool {
	if fields, ok := structured.(map[string]any); ok && len(fields) == 1 {
		for _, only := range fields {
			if only == any(text) {
				return true
			}
		}
	}
	var parsed any
	return json.Unmarshal([]byte(text), &parsed) == nil && reflect.DeepEqual(parsed, structured)
}

// close waits for the calls in progress.
func (l *mcpLink) close() {
	if l.session != nil {
		_ = l.session.Close()
	}
	if l.process != nil {
		l.process.stop()
	}
}
