package external

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"qwenaudio/internal/plain"
)

const (
	// briefWait is how long after its start a turn waits for a server whose tools are not known yet.
	briefWait = 2 * time.Second
	// retryAfter spaces the attempts that turns make on a broken server. A call always makes one.
	retryAfter = 30 * time.Second

	stillStarting = "it is slow to start; its tools will be offered once it answers"
)

var errRetired = errors.New("its config has changed, or the gateway is stopping")

// A server is one target, connected or not. It is safe for use from any goroutine.
type server struct {
	target
	pool   *Pool
	life   context.Context
	cancel context.CancelFunc

	mu      sync.Mutex
	attempt *attempt // the latest; nil before the first
	offers  []Offer
	// patience is when turns stop waiting for offers; zero once they have.
	patience time.Time
	problem  string
}

// An attempt is one try to connect, and the life of the link that came of it.
type attempt struct {
	began time.Time
	done  chan struct{}
	link  link // link and err are set before done closes
	err   error
	// over ends when the link is of no more use; end says why.
	over context.Context
	end  context.CancelCauseFunc
}

func (p *Pool) newServer(t target) *server {
	s := &server{target: t, pool: p}
	s.life, s.cancel = context.WithCancel(p.life)
	var known bool
	if s.offers, known = p.catalogs.read(t); !known {
		s.patience = time.Now().Add(briefWait)
	}
	return s
}

// retire lets the calls in progress finish, and takes no more.
func (s *server) retire() {
	s.mu.Lock() // so that no attempt begins once the pool waits
	defer s.mu.Unlock()
	s.cancel()
}

// wake connects in the background, unless that failed only just now.
func (s *server) wake() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.attempt == nil || time.Since(s.attempt.began) > retryAfter {
		s.connect()
	}
}

// connect returns the live attempt, which it begins if need be; nil once retired. It needs s.mu.
func (s *server) connect() *attempt {
	if s.life.Err() != nil {
		return nil
	}
	if s.attempt == nil || s.attempt.over.Err() != nil {
		a := &attempt{began: time.Now(), done: make(chan struct{})}
		a.over, a.end = context.WithCancelCause(s.life)
		s.attempt = a
		s.pool.running.Go(func() { s.run(a) })
	}
	return s.attempt
}

// run carries an attempt from its start until its link is closed.
func (s *server) run(a *attempt) {
	ctx, cancel := context.WithTimeoutCause(a.over, s.connectTimeout, fmt.Errorf(`it did not answer within %v ("connectTimeoutMs")`, s.connectTimeout))
	var offers []Offer
	a.link, offers, a.err = s.dial(ctx, a.end)
	cancel()
	if a.err != nil {
		a.end(a.err)
		s.fail(a)
		close(a.done)
		return
	}
	offers = s.tidy(offers)
	s.mu.Lock()
	s.offers, s.patience, s.problem = offers, time.Time{}, ""
	s.keep()
	s.mu.Unlock()
	s.pool.log.Info("tools.connected", "server", s.name, "tools", len(offers), "durationMs", time.Since(a.began).Milliseconds())
	s.pool.changed()
	close(a.done)

	<-a.over.Done()
	s.fail(a)
	a.link.close()
}

// keep needs s.mu, which orders the writes.
func (s *server) keep() {
	if err := s.pool.catalogs.write(s.target, s.offers); err != nil {
		s.pool.log.Warn("tools.catalog_not_kept", "server", s.name, "message", err)
	}
}

// fail shows why an attempt is over. The reason is not logged: it may quote what the server was asked.
func (s *server) fail(a *attempt) {
	s.mu.Lock()
	news := s.attempt == a && s.life.Err() == nil
	if news {
		s.problem = s.reason(context.Cause(a.over))
	}
	s.mu.Unlock()
	if news {
		s.pool.log.Warn("tools.unavailable", "server", s.name)
		s.pool.changed()
	}
}

// reason is an error as it may be shown.
func (s *server) reason(err error) string {
	return plain.Clip(plain.Line(s.secrets.Hide(err.Error())), 400)
}

// connected waits for a link.
func (s *server) connected(ctx context.Context) (*attempt, error) {
	s.mu.Lock()
	a := s.connect()
	s.mu.Unlock()
	if a == nil {
		return nil, errRetired
	}
	select {
	case <-a.done:
		return a, a.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// awaitCatalog gives a new server a moment. One that needs more is noted on disk, so that no later gateway waits for it.
func (s *server) awaitCatalog(ctx context.Context) {
	s.mu.Lock()
	a, patience := s.attempt, s.patience
	s.mu.Unlock()
	if a == nil || patience.IsZero() {
		return
	}
	select {
	case <-a.done:
	case <-ctx.Done():
	case <-time.After(time.Until(patience)):
		s.mu.Lock()
		if !s.patience.IsZero() && a.over.Err() == nil {
			s.patience, s.problem = time.Time{}, cmp.Or(s.problem, stillStarting)
			s.keep()
		}
		s.mu.Unlock()
		s.pool.changed()
	}
}

// state is what the server last offered, which may be on record from an earlier run, and what is wrong with it.
func (s *server) state() (offers []Offer, problem string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.offers, s.problem
}

// warm counts a slow start too: it must be seen through once, or its tools would never be known.
func (s *server) warm() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.attempt != nil && s.attempt.over.Err() == nil && (s.endpoint.Command != "" || s.offers == nil)
}
