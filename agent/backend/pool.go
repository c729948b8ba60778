package backend

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"qwenaudio/config"
	"qwenaudio/internal/api"
)

var (
	errClosed = errors.New("the gateway is stopping")
	errIdle   = errors.New("the agent was idle")
)

// A Pool keeps one warm process for each backend and environment.
type Pool struct {
	log *slog.Logger
	// idleLife is how long a process with no open session stays warm.
	idleLife time.Duration

	mu        sync.Mutex
	processes []*process       // until each has exited
	failures  map[string]error // the last of each launch, until a session opens
	closed    bool
}

// NewPool starts nothing.
func NewPool(log *slog.Logger) *Pool {
	return &Pool{log: log, idleLife: 10 * time.Minute, failures: map[string]error{}}
}

// Open returns a session in dir, in the agent's mode and on its model: a new one, or the one with the id resume.
func (p *Pool) Open(ctx context.Context, a Agent, dir, resume string) (*Session, error) {
	l, err := a.launch()
	if err != nil {
		return nil, err
	}
	key := l.key(a)
	running, err := p.acquire(a, l, key, resume)
	if err != nil {
		return nil, err
	}
	s := &Session{agent: a, process: running, release: func() { p.release(running) }}
	if err = s.open(ctx, dir, resume); err != nil {
		s.Close()
		s = nil
	}
	if ctx.Err() == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.failures[key] = err
	}
	return s, err
}

func (p *Pool) acquire(a Agent, l *launch, key, resume string) (*process, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, errClosed
	}
	if !a.world.Settings.On(config.BackendShared) {
		key += rand.Text()
	}
	running := p.find(key)
	if running == nil {
		running = newProcess(a, l, key, p.log)
		go p.keep(running, p.retire(l.state))
		p.processes = append(p.processes, running)
	}
	for _, other := range p.processes {
		if other != running {
			other.forget(resume) // its copy of the history is about to go stale
		}
	}
	if running.users++; running.idle != nil {
		running.idle.Stop()
	}
	return running, nil
}

func (p *Pool) find(key string) *process {
	for _, running := range p.processes {
		if running.key == key && !running.retired && running.life.Err() == nil && !running.disconnected() {
			return running
		}
	}
	return nil
}

// retire has the processes that hold some state leave as soon as their work is done.
func (p *Pool) retire(state string) (rivals []*process) {
	for _, other := range p.processes {
		if state != "" && other.launch.state == state {
			other.retired, rivals = true, append(rivals, other)
			if other.users == 0 {
				other.end(errIdle)
			}
		}
	}
	return rivals
}

func (p *Pool) keep(running *process, rivals []*process) {
	running.run(rivals)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.processes = slices.DeleteFunc(p.processes, func(other *process) bool { return other == running })
	if codeOf(running.exit) != "" && running.agent.world.Settings.On(config.BackendShared) {
		p.failures[running.key] = running.exit
	}
	if running.idle != nil {
		running.idle.Stop()
	}
}

func (p *Pool) release(running *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if running.users--; running.users > 0 || running.life.Err() != nil {
		return
	}
	// One that never opened a session may have read settings that the user is about to mend.
	if !running.served.Load() || running.retired || !running.agent.world.Settings.On(config.BackendShared) {
		running.end(errIdle)
		return
	}
	running.idle = time.AfterFunc(p.idleLife, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if running.users == 0 {
			running.end(errIdle)
		}
	})
}

func (p *Pool) all() []*process {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.processes)
}

// Warm reports whether any agent is running.
func (p *Pool) Warm() bool { return len(p.all()) > 0 }

// Started reports whether a process is one of the agents, or was started by one.
func (p *Pool) Started(pid int) bool {
	return slices.ContainsFunc(p.all(), func(running *process) bool { return running.began(pid) })
}

// Health is the state of an agent's process, in the Node edition's terms.
func (p *Pool) Health(a Agent) api.Backend {
	l, err := a.launch()
	p.mu.Lock()
	defer p.mu.Unlock()
	running := p.find(l.key(a))
	switch err = cmp.Or(err, p.failures[l.key(a)]); {
	case running != nil && !isClosed(running.ready):
		return api.Backend{Enabled: true, OK: true, Status: "starting", Code: "STARTING"}
	case err != nil:
		return api.Backend{Enabled: true, Status: "failed", Code: Code(err), Error: err.Error()}
	case running != nil:
		return api.Backend{Enabled: true, OK: true, Status: "ready", Code: "READY"}
	}
	return api.Backend{Enabled: true, OK: true, Status: "stopped", Code: "NOT_STARTED"}
}

// Close ends every agent, with all that it started, and waits for them.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	processes := p.all()
	for _, running := range processes {
		running.end(errClosed)
	}
	for _, running := range processes {
		<-running.exited
	}
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
