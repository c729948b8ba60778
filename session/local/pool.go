package local

import (
	"context"
	"maps"
	"slices"
	"sync"
)

type engine interface {
	Done() <-chan struct{}
	Close()
}

// A pool runs one engine for each key in use. An engine that died is started
// again when next asked for, and an unused one stays until another needs the memory.
type pool[K comparable, E engine] struct {
	start func(context.Context, K) (E, error)

	mu       sync.Mutex
	launches map[K]*launch[E]
	users    map[*Voice]K
	stopping sync.WaitGroup
}

// A launch is an engine that may still be starting.
type launch[E any] struct {
	cancel  context.CancelFunc
	settled chan struct{} // closes once engine or err is set
	engine  E
	err     error
}

// use returns at once. The start belongs to the pool, so an interrupted turn does not abort it.
func (p *pool[K, E]) use(user *Voice, key K) *launch[E] {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.launches == nil {
		p.launches, p.users = map[K]*launch[E]{}, map[*Voice]K{}
	}
	if !user.closed.Load() { // its last turn may still be winding down
		p.users[user] = key
	}
	if running := p.launches[key]; running != nil && !dead(running) {
		return running
	}
	inUse := slices.Collect(maps.Values(p.users))
	for other := range p.launches {
		if other == key || !slices.Contains(inUse, other) {
			p.stop(other)
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	started := &launch[E]{cancel: cancel, settled: make(chan struct{})}
	p.launches[key] = started
	go func() {
		started.engine, started.err = p.start(ctx, key)
		close(started.settled)
	}()
	return started
}

func (p *pool[K, E]) runs(key K) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.launches[key] != nil && !dead(p.launches[key])
}

func (p *pool[K, E]) release(user *Voice) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.users, user)
}

func (p *pool[K, E]) loaded() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(slices.Collect(maps.Values(p.launches)), func(l *launch[E]) bool { return !dead(l) })
}

func (p *pool[K, E]) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for key := range p.launches {
		p.stop(key)
	}
	p.stopping.Wait()
}

// stop needs p.mu.
func (p *pool[K, E]) stop(key K) {
	old := p.launches[key]
	delete(p.launches, key)
	old.cancel()
	p.stopping.Go(func() {
		if engine, err := old.wait(context.Background()); err == nil {
			engine.Close()
		}
	})
}

func (l *launch[E]) wait(ctx context.Context) (engine E, err error) {
	select {
	case <-l.settled:
		return l.engine, l.err
	case <-ctx.Done():
		return engine, ctx.Err()
	}
}

func dead[E engine](l *launch[E]) bool {
	return isClosed(l.settled) && (l.err != nil || isClosed(l.engine.Done()))
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
