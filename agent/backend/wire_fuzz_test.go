package backend

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"testing"
	"unicode/utf8"

	acp "github.com/coder/acp-go-sdk"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
)

// A critic checks what the user would be shown, and gives one answer to every question.
type critic struct {
	*testing.T
	decision api.Decision
}

func (critic) Text(string)         {}
func (critic) Plan([]api.PlanStep) {}

func (c critic) Step(_ string, step api.WorkStep) {
	if step.Kind == "" || step.Status == "" || utf8.RuneCountInString(step.Title) > maxTitleRunes {
		c.Errorf("a step is %+v", step)
	}
}

func (c critic) Permit(_ context.Context, asked api.Authorization) api.Decision {
	if plain.Line(asked.Subject) != asked.Subject || utf8.RuneCountInString(asked.Subject) > maxSubjectRunes || !slices.Contains(asked.Choices, api.Reject) {
		c.Errorf("a question is %+v", asked)
	}
	if asked.Summary == "" && asked.Subject != "" {
		c.Errorf("nothing is shown of %q", asked.Subject)
	}
	return c.decision
}

func FuzzNoLinesOfAnAgentGetMoreThanTheUserGave(f *testing.F) {
	const (
		news = `{"method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":`
		asks = `{"id":1,"method":"session/request_permission","params":{"sessionId":"s","options":[{"optionId":"a","kind":"allow_always"},` +
			`{"optionId":"y","kind":"allow_once"},{"optionId":"n","kind":"reject_once"}],"toolCall":{"toolCallId":"c"`
	)
	f.Add([]byte("a banner\n" + news + `"agent_message_chunk","content":{"type":"text","text":"Hi"}}}}` + "\n" + `{"id":0,"result":{}}`))
	f.Add([]byte(news + `"plan","entries":[{"content":"Look","status":"pending"}]}}}`))
	f.Add([]byte(news + `"tool_call","toolCallId":"c","kind":"execute","rawInput":{"command":["rm","a b"],"cwd":"/"},"rawOutput":"ok"}}}` + "\n" + asks + "}}}"))
	f.Add([]byte(asks + `,"title":"Edit\u001b","locations":[{"path":"/b"}],"content":[{"type":"diff","path":"/a","oldText":"1\n2","newText":"2\n3"}]}}}`))
	f.Fuzz(func(t *testing.T, output []byte) {
		for decision, kind := range map[api.Decision]acp.PermissionOptionKind{api.Once: acp.PermissionOptionKindAllowOnce, api.Reject: acp.PermissionOptionKindRejectOnce} {
			var logged bytes.Buffer
			p := newProcess(Agent{}, nil, "", slog.New(slog.NewTextHandler(&logged, nil)))
			if _, err := (&Session{process: p, id: "s"}).beginTurn(t.Context(), critic{t, decision}); err != nil {
				t.Fatal(err)
			}
			for line := range bytes.Lines(output) {
				var passed bytes.Buffer
				if p.route(line, &passed); passed.Len() == 0 {
					continue
				}
				if !json.Valid(line) || !bytes.Equal(passed.Bytes(), line) {
					t.Errorf("%q reached the SDK as %q", line, &passed)
				}
				if m := decode[message](line); m.Method == acp.ClientMethodSessionRequestPermission {
					if chosen := p.permit(t.Context(), m.Params); chosen != "" && !isOffered(m.Params, chosen, kind) {
						t.Errorf("%s chose %q", decision, chosen)
					}
				}
			}
			if logged.Len() > 0 { // a panic, which route outlives
				t.Error(&logged)
			}
		}
	})
}

func isOffered(params []byte, id string, kind acp.PermissionOptionKind) bool {
	for _, option := range decode[permissionRequest](params).Options {
		if option.OptionID == id && option.Kind == kind {
			return true
		}
	}
	return false
}
