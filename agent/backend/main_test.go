package backend_test

import (
	"context"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"qwenaudio/agent/backend"
	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
)

const (
	askMode  = "QWEN_AUDIO_AGENT_BACKEND_PERMISSION_MODE=ask"
	fullMode = "QWEN_AUDIO_AGENT_BACKEND_PERMISSION_MODE=full"
	modelKey = "QWEN_AUDIO_AGENT_BACKEND_MODEL"
)

// A user has a world, a project, and a gateway's pool.
type user struct {
	*testing.T
	world   backend.World
	project string
	pool    *backend.Pool
}

func newUser(t *testing.T, env []string, more ...string) *user {
	u := &user{T: t, world: agents.World(t, slices.Concat(env, more)...), project: t.TempDir()}
	u.restart()
	t.Cleanup(func() { u.pool.Close() })
	return u
}

func (u *user) restart() {
	if u.pool != nil {
		u.pool.Close()
	}
	u.pool = backend.NewPool(slog.New(slog.DiscardHandler))
}

func (u *user) agent() backend.Agent {
	u.Helper()
	world := u.world
	world.Settings, world.Environment = maps.Clone(world.Settings), maps.Clone(world.Environment) // tests go on to change theirs
	a, err := backend.Choose(world, "")
	u.must(err)
	return a
}

func (u *user) tryOpen(resume string) (*backend.Session, error) {
	return u.pool.Open(u.Context(), u.agent(), u.project, resume)
}

func (u *user) open(resume string) *backend.Session {
	u.Helper()
	s, err := u.tryOpen(resume)
	u.must(err)
	return s
}

// tell sends a prompt that must end well, and gives this answer to whatever is asked.
func (u *user) tell(s *backend.Session, prompt string, decision api.Decision) *listener {
	u.Helper()
	l := &listener{decision: decision}
	ctx, cancel := context.WithTimeout(u.Context(), testkit.Patience)
	defer cancel()
	if reason, err := s.Prompt(ctx, prompt, nil, l); err != nil || reason != "end_turn" {
		u.Fatalf("%.200s ended with %q, %v, having said %.200q and done %v", prompt, reason, err, l.said(), l.steps)
	}
	return l
}

// answer is what a new session says to a prompt.
func (u *user) answer(prompt string) string {
	u.Helper()
	s := u.open("")
	defer s.Close()
	return u.tell(s, prompt, api.Once).said()
}

// begin sends a prompt, and returns the way to cancel it, which gives its stop reason.
func (u *user) begin(s *backend.Session, prompt string, l *listener) (cancel func() string) {
	ctx, stop := context.WithCancel(u.Context())
	ended := make(chan string, 1)
	go func() {
		reason, err := s.Prompt(ctx, prompt, nil, l)
		if err != nil {
			reason = err.Error()
		}
		ended <- reason
	}()
	return func() string {
		stop()
		return <-ended
	}
}

func (u *user) file(name string) string {
	content, _ := os.ReadFile(filepath.Join(u.project, name))
	return string(content)
}

func (u *user) save(path, content string) {
	u.Helper()
	u.must(os.MkdirAll(filepath.Dir(path), 0o755))
	u.must(os.WriteFile(path, []byte(content), 0o755))
}

func (u *user) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) expect(text string, parts ...string) {
	u.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			u.Errorf("%q is not in %.2000q", part, text)
		}
	}
}

func (u *user) expectError(err error, parts ...string) {
	u.Helper()
	if err == nil {
		u.Fatalf("no error, where one with %q was due", parts)
	}
	u.expect(err.Error(), parts...)
}

// A listener with no decision leaves each question unanswered.
type listener struct {
	decision api.Decision

	mu        sync.Mutex
	text      strings.Builder
	plan      []api.PlanStep
	steps     []api.WorkStep
	questions []api.Authorization
}

func (l *listener) Text(chunk string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text.WriteString(chunk)
}

func (l *listener) Plan(plan []api.PlanStep)         { l.plan = plan }
func (l *listener) Step(_ string, step api.WorkStep) { l.steps = append(l.steps, step) }

func (l *listener) Permit(ctx context.Context, question api.Authorization) api.Decision {
	l.mu.Lock()
	l.questions = append(l.questions, question)
	l.mu.Unlock()
	if l.decision == "" {
		<-ctx.Done()
	}
	return l.decision
}

func (l *listener) said() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// asked is the latest question.
func (l *listener) asked() (question api.Authorization) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.questions) > 0 {
		question = l.questions[len(l.questions)-1]
	}
	return question
}
