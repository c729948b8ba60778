package local

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"qwenaudio/assets"
	"qwenaudio/internal/api"
	"qwenaudio/internal/usage"
	"qwenaudio/session"
	"qwenaudio/session/tools"
)

// callTokens is the most that one call may take. A model that calls no tools gets a quarter: it only copies words, and may not stop.
const callTokens = 256

// chooser has the model write a call under a JSON schema. The tools go into the last message:
// as tools of the request they would stand before the history, and void its cache.
func (s *stage) chooser(m mind, question string) func(context.Context, tools.Set, bool) (api.IntendedCall, error) {
	return func(ctx context.Context, offered tools.Set, mayDecline bool) (call api.IntendedCall, err error) {
		lines := []string{question, "", assets.Prompt("choose"), s.router.Now.Format("It is Monday 2006-01-02 15:04. The tools:")}
		var shapes []string
		for _, tool := range offered {
			lines = append(lines, fmt.Sprintf("%s: %s %s", tool.Name, tool.Description, tool.Parameters))
			shapes = append(shapes, fmt.Sprintf(`{"type":"object","properties":{"tool":{"const":%q},"arguments":%s},"required":["tool","arguments"]}`, tool.Name, tool.Parameters))
		}
		if mayDecline {
			shapes = append(shapes, `{"type":"object","properties":{"tool":{"const":"none"}},"required":["tool"]}`)
		}
		turn := s.turn
		turn.Attachments = session.Unread(turn.Attachments) // only the user's words choose
		request, err := m.request(turn, strings.Join(lines, "\n"))
		if err != nil {
			return call, err
		}
		request.Tools, request.MaxTokens, request.Schema = nil, callTokens, json.RawMessage(`{"anyOf":[`+strings.Join(shapes, ",")+`]}`)
		if !m.callsTools {
			request.MaxTokens /= 4
		}
		reply, err := m.endpoint.Stream(ctx, request, nil)
		if err != nil {
			return call, ctx.Err() // it may only be the schema that is refused; the answer will meet anything worse
		}
		s.turn.Used(m.endpoint.Model, usage.Tokens{Input: reply.Usage.Input, Output: reply.Usage.Output})
		if json.Unmarshal([]byte(reply.Text), &call) != nil || call.Arguments == nil ||
			!slices.ContainsFunc(offered, func(tool tools.Tool) bool { return tool.Name == call.Tool }) {
			return api.IntendedCall{}, nil
		}
		return call, nil
	}
}
