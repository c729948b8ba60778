package agents

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	acp "github.com/coder/acp-go-sdk"
)

// Scripted is the settings that make the scripted agent the default one, as the backend acp.
// It offers the models m1 and m2, keeps its sessions on disk, and takes these cues too:
//
//	[[ask COMMAND]]      ask leave to run it, without running it; say the id of the option chosen: yes, always, no or cancelled
//	[[plan A|B]]         report a plan
//	[[burst N]]          say "0 ", "1 " and so on, as N updates at once
//	[[repeat N]]         say N bytes in one update
//	[[send JSON]]        write this line, with SESSION replaced by the session's id
//	[[request JSON]]     ask permission with these parameters, likewise, and with LONG as 11 MiB of lines
//	[[fail TEXT]]        answer with an error
//	[[crash]]            exit at once, with last words
//	[[deaf]]             say "Working." and ignore every cancel
//	[[silent]]           do not even say "Done."
//	[[pid]] [[cwd]] [[env]] [[calls]]   say its process id, directory, environment, or the methods called so far
//
// Its flaws, if any, are "forgetful" (it cannot restore a session), "modelless", "fickle" (it does not keep the model set) and "unauthorized".
func Scripted(tb testing.TB, flaws ...string) []string {
	self, err := os.Executable()
	if err != nil {
		tb.Fatal(err)
	}
	return []string{"AGENT_PROTOCOL=acp", "ACP_COMMAND=" + self, "ACP_LABEL=Scripted", "ACP_SCRIPTED=" + tb.TempDir(), "ACP_FLAWS=" + strings.Join(flaws, ",")}
}

// The agent is the test binary itself, run again, which spares a build.
func init() {
	if dir := os.Getenv("ACP_SCRIPTED"); dir != "" {
		a := &scriptedAgent{dir: dir, flaws: os.Getenv("ACP_FLAWS"), sessions: map[string]*scriptedSession{}}
		a.mu.Lock()
		a.conn = acp.NewConnection(a.handle, os.Stdout, os.Stdin)
		a.conn.SetLogger(slog.New(slog.DiscardHandler))
		a.mu.Unlock()
		<-a.conn.Done()
		syscall.Exit(0) // os.Exit takes a second under the race detector
	}
}

type object = map[string]any

type scriptedAgent struct {
	dir, flaws string

	mu       sync.Mutex
	conn     *acp.Connection
	sessions map[string]*scriptedSession
	calls    []string
}

type scriptedSession struct {
	ID, Dir, Model string
	Prompts        []string
	cancel         context.CancelFunc
}

func (a *scriptedAgent) has(flaw string) bool { return strings.Contains(a.flaws, flaw) }

func (a *scriptedAgent) handle(ctx context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	var request struct {
		SessionID, Cwd, Value string
		Prompt                []struct {
			Text, URI, MimeType string
			Resource            struct{ Text string }
		}
	}
	_ = json.Unmarshal(params, &request)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.calls = append(a.calls, method)
	s := a.sessions[request.SessionID]
	switch {
	case method == acp.AgentMethodInitialize:
		can := object{"loadSession": !a.has("forgetful"), "promptCapabilities": object{"image": true, "embeddedContext": true}}
		return object{"protocolVersion": 1, "agentCapabilities": can}, nil
	case a.has("unauthorized"):
		return nil, acp.NewAuthRequired(nil)
	case method == acp.AgentMethodSessionNew:
		return a.keep(&scriptedSession{ID: rand.Text(), Dir: request.Cwd, Model: "m1"}), nil
	case method == acp.AgentMethodSessionLoad:
		stored, _ := os.ReadFile(filepath.Join(a.dir, request.SessionID))
		if s = new(scriptedSession); json.Unmarshal(stored, s) != nil {
			return nil, acp.NewInvalidParams("no such session")
		}
		s.Dir = request.Cwd
		a.update(s, object{"sessionUpdate": "agent_message_chunk", "content": object{"type": "text", "text": "Replayed."}})
		return a.keep(s), nil
	case s == nil:
		return nil, acp.NewInvalidParams("no such session")
	case method == acp.AgentMethodSessionSetConfigOption:
		if !a.has("fickle") {
			s.Model = request.Value
		}
		return a.keep(s), nil
	case method == acp.AgentMethodSessionCancel && s.cancel != nil:
		s.cancel()
	case method == acp.AgentMethodSessionPrompt:
		var parts []string
		for _, block := range request.Prompt {
			parts = append(parts, cmp.Or(block.Text, block.Resource.Text, block.URI, block.MimeType))
		}
		s.Prompts = append(s.Prompts, strings.Join(parts, "\n"))
		a.keep(s)
		ctx, s.cancel = context.WithCancel(ctx)
		t := scriptedTurn{agent: a, session: s, scene: scene{s.Model, s.Prompts}, calls: slices.Clone(a.calls)}
		a.mu.Unlock()
		defer a.mu.Lock()
		return t.play(ctx)
	}
	return nil, acp.NewMethodNotFound(method)
}

// keep stores a session, and describes it.
func (a *scriptedAgent) keep(s *scriptedSession) object {
	a.sessions[s.ID] = s
	stored, _ := json.Marshal(s)
	_ = os.WriteFile(filepath.Join(a.dir, s.ID), stored, 0o600)
	if a.has("modelless") {
		return object{"sessionId": s.ID}
	}
	return object{"sessionId": s.ID, "configOptions": []object{{
		"id": "brain", "name": "Model", "category": "model", "type": "select", "currentValue": s.Model,
		"options": []object{{"value": "m1", "name": "First"}, {"value": "m2", "name": "Second"}},
	}}}
}

func (a *scriptedAgent) update(s *scriptedSession, update object) {
	_ = a.conn.SendNotification(context.Background(), acp.ClientMethodSessionUpdate, object{"sessionId": s.ID, "update": update})
}
