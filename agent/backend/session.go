package backend

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"sync"

	acp "github.com/coder/acp-go-sdk"

	"qwenaudio/internal/safefile"
)

// A Session is one thread of work with an agent. It takes one prompt at a time.
type Session struct {
	agent   Agent
	process *process
	release func()
	closing sync.Once

	id   string // in the protocol
	key  string // what OpenClaw restores it by
	lost bool
}

// An openSession is what a process holds of a session, which may outlast our Session.
type openSession struct {
	offers  offers
	closing chan struct{} // set once we have asked to close it
}

// ID names the session, for a later Open.
func (s *Session) ID() string { return cmp.Or(s.key, s.id) }

// ContextLost reports that the session to resume could not be restored, so that this is a new one.
func (s *Session) ContextLost() bool { return s.lost }

func (s *Session) open(ctx context.Context, dir, resume string) (err error) {
	p := s.process
	select {
	case <-p.ready:
	case <-p.exited:
		return p.exit
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if dir, err = s.agent.directory(dir); err != nil {
		return err
	}
	var held offers
	if resume != "" {
		held, err = s.restore(ctx, dir, resume)
		s.lost = codeOf(err) == codeRefused
	}
	if resume == "" || s.lost {
		held, err = s.create(ctx, dir)
	}
	if err != nil {
		return err
	}
	err = s.configure(ctx, &held)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sessions[s.id] = &openSession{offers: held}
	p.served.CompareAndSwap(false, err == nil)
	return err
}

// directory is where a session works.
func (a Agent) directory(dir string) (string, error) {
	if dir = cmp.Or(dir, a.Workspace); a.Remote {
		return cmp.Or(a.remoteDirectory, dir), nil
	}
	if dir == a.Workspace {
		return dir, os.MkdirAll(dir, safefile.DirMode)
	}
	if _, err := os.Stat(dir); err != nil {
		return "", fmt.Errorf("the task's directory cannot be used: %w", err)
	}
	return dir, nil
}

func (s *Session) create(ctx context.Context, dir string) (offers, error) {
	params := acp.NewSessionRequest{Cwd: dir, McpServers: []acp.McpServer{}}
	if s.agent.Backend == openClaw {
		s.key = s.agent.newOpenClawKey()
		_ = params.Meta.Set("sessionKey", s.key) // any string can be encoded
	}
	reply, err := ask[acp.NewSessionResponse](ctx, s.process, acp.AgentMethodSessionNew, params)
	if s.id = string(reply.SessionId); err == nil && s.id == "" {
		err = failf(codeProtocol, "%s opened a session with no id", s.agent.Label)
	}
	return offers{reply.ConfigOptions, reply.Modes}, err
}

// restore fails with codeRefused if the agent no longer knows the session. What a load replays goes unheard, since no turn is open.
func (s *Session) restore(ctx context.Context, dir, id string) (offers, error) {
	p := s.process
	if held, ok := p.recall(id); ok {
		s.id = id
		return held, nil
	}
	var methods []string
	if p.can.SessionCapabilities.Resume != nil {
		methods = append(methods, acp.AgentMethodSessionResume)
	}
	if p.can.LoadSession {
		methods = append(methods, acp.AgentMethodSessionLoad)
	}
	for _, method := range methods { // the two have one shape
		reply, err := ask[acp.LoadSessionResponse](ctx, p, method, acp.LoadSessionRequest{SessionId: acp.SessionId(id), Cwd: dir, McpServers: []acp.McpServer{}})
		if err == nil {
			s.id = id
		}
		if codeOf(err) != codeRefused {
			return offers{reply.ConfigOptions, reply.Modes}, err
		}
	}
	return offers{}, failf(codeRefused, "%s cannot restore the session", s.agent.Label)
}

// recall returns a session that the process still has open. It waits for one that is closing.
func (p *process) recall(id string) (offers, bool) {
	p.mu.Lock()
	var held openSession
	found := p.sessions[id]
	if found != nil {
		held = *found
	}
	p.mu.Unlock()
	if held.closing != nil {
		<-held.closing
	}
	return held.offers, found != nil && held.closing == nil
}

func (p *process) forget(id string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.sessions, id)
}

// Close lets the process go idle, and does not wait. An agent that can resume the
// session is told to close it, which frees its memory and lets the user's own CLI have it.
func (s *Session) Close() {
	s.closing.Do(func() {
		p := s.process
		p.mu.Lock()
		held := p.sessions[s.id]
		closes := held != nil && p.can.SessionCapabilities.Close != nil && p.can.SessionCapabilities.Resume != nil
		if closes {
			held.closing = make(chan struct{})
		}
		p.mu.Unlock()
		if !closes {
			s.release()
			return
		}
		go func() {
			defer s.release()
			defer close(held.closing)
			_, _ = ask[acp.CloseSessionResponse](p.life, p, acp.AgentMethodSessionClose, acp.CloseSessionRequest{SessionId: acp.SessionId(s.id)})
			p.forget(s.id)
		}()
	})
}
