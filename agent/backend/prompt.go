package backend

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	acp "github.com/coder/acp-go-sdk"

	"qwenaudio/internal/api"
)

// cancelGrace is how long an agent may go on after a cancel, before its process is ended.
const cancelGrace = 5 * time.Second

// A Listener follows one prompt.
type Listener interface {
	// Text, Plan and Step are called in order, never after Prompt has returned, and must not block.
	// An empty chunk is a sign of life: the agent is thinking.
	Text(chunk string)
	Plan(steps []api.PlanStep)
	// Step is a tool call, whole as it now stands.
	Step(id string, step api.WorkStep)
	// Permit blocks until the user decides, or returns "" once ctx ends. Several may wait at once. It is not called in full mode.
	Permit(ctx context.Context, request api.Authorization) api.Decision
}

// A File goes with a prompt. It has a Path, or Data, or both.
type File struct {
	Name, MIME, Path string
	Data             []byte
}

// Prompt sends one request and follows it to its end, for which it returns ACP's reason, such as "end_turn".
// Cancelling ctx stops the work: Prompt then returns "cancelled" and no error, once it really has stopped.
func (s *Session) Prompt(ctx context.Context, text string, files []File, to Listener) (stopReason string, err error) {
	blocks := []acp.ContentBlock{acp.TextBlock(text)}
	for _, file := range files {
		block, err := s.blockOf(file)
		if err != nil {
			return "", err
		}
		blocks = append(blocks, block)
	}
	if ctx.Err() != nil {
		return string(acp.StopReasonCancelled), nil
	}
	t, err := s.beginTurn(ctx, to)
	if err != nil {
		return "", err
	}
	answered := make(chan struct{})
	defer close(answered)
	defer context.AfterFunc(ctx, func() { s.cancel(answered) })()
	// Not under ctx: the SDK would return at once, with the agent still at work.
	reply, err := request[acp.PromptResponse](context.Background(), s.process, acp.AgentMethodSessionPrompt,
		acp.PromptRequest{SessionId: acp.SessionId(s.id), Prompt: blocks})
	spoke, refused := s.endTurn(t)
	switch {
	case ctx.Err() != nil:
		return string(acp.StopReasonCancelled), nil
	case err != nil:
		return "", err
	case reply.StopReason == acp.StopReasonCancelled && refused: // Codex's way to take no for an answer
		return string(acp.StopReasonEndTurn), nil
	case reply.StopReason == acp.StopReasonEndTurn && !spoke: // OpenClaw's way to report a bad key
		return "", failf(codeRefused, "%s ended without doing or saying anything: %s", s.agent.Label, s.agent.signInAdvice())
	}
	return string(reply.StopReason), nil
}

// cancel asks the agent to stop. One that will not is ended, though its other tasks fail with it:
// they can be continued, while work that the user has taken back must not go on.
func (s *Session) cancel(answered <-chan struct{}) {
	p := s.process
	force := time.AfterFunc(cancelGrace, func() {
		p.end(failf(codeExited, "%s was stopped, because it ignored the cancelling of another task", p.agent.Label))
	})
	defer force.Stop()
	for !isClosed(answered) {
		_ = p.conn.SendNotification(context.Background(), acp.AgentMethodSessionCancel, acp.CancelNotification{SessionId: acp.SessionId(s.id)})
		select {
		case <-answered:
		case <-time.After(cancelGrace / 5): // a cancel that overtakes the start of its prompt is lost
		}
	}
}

func (s *Session) beginTurn(ctx context.Context, to Listener) (*turn, error) {
	p := s.process
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.turns[s.id] != nil {
		return nil, errors.New("the agent is still at work in this session")
	}
	t := &turn{mode: s.agent.Mode, to: to, calls: map[string]*call{}}
	t.ctx, t.withdraw = context.WithCancel(ctx)
	p.turns[s.id] = t
	return t, nil
}

func (s *Session) endTurn(t *turn) (spoke, refused bool) {
	s.process.mu.Lock()
	delete(s.process.turns, s.id)
	s.process.mu.Unlock()
	t.withdraw()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.over = true
	return t.spoke, t.refused
}

// blockOf sends a file in the best form that the agent takes.
func (s *Session) blockOf(file File) (acp.ContentBlock, error) {
	can, held := s.process.can.PromptCapabilities, file.Data != nil
	address := (&url.URL{Scheme: "file", Path: cmp.Or(file.Path, "/"+file.Name)}).String()
	switch {
	case held && can.Image && strings.HasPrefix(file.MIME, "image/"):
		return acp.ImageBlock(base64.StdEncoding.EncodeToString(file.Data), file.MIME), nil
	case held && utf8.Valid(file.Data) && can.EmbeddedContext:
		return acp.ResourceBlock(acp.EmbeddedResourceResource{TextResourceContents: &acp.TextResourceContents{Uri: address, MimeType: &file.MIME, Text: string(file.Data)}}), nil
	case held && utf8.Valid(file.Data):
		return acp.TextBlock(fmt.Sprintf("%s:\n\n%s", file.Name, file.Data)), nil
	case file.Path != "" && !s.agent.Remote:
		return acp.ResourceLinkBlock(file.Name, address), nil
	case held && can.EmbeddedContext:
		blob := &acp.BlobResourceContents{Uri: address, MimeType: &file.MIME, Blob: base64.StdEncoding.EncodeToString(file.Data)}
		return acp.ResourceBlock(acp.EmbeddedResourceResource{BlobResourceContents: blob}), nil
	}
	return acp.ContentBlock{}, fmt.Errorf("%s cannot be sent %s: put the file in the project, and name it instead", s.agent.Label, file.Name)
}
