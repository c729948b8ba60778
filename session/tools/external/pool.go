// Package external offers the user's MCP servers and OpenAPI services as tools.
package external

import (
	"context"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/session/tools"
	"qwenaudio/session/tools/external/toolfile"
)

// A World is the settings and variables of one client.
type World struct {
	Settings    config.Values
	Environment map[string]string
}

// A Pool keeps the servers that its clients' configs call for. Clients whose configs come to the same share one.
type Pool struct {
	catalogs catalogs
	log      *slog.Logger
	life     context.Context
	end      context.CancelFunc
	running  sync.WaitGroup

	mu       sync.Mutex // taken before any server's
	servers  map[string]*server
	watchers map[*watcher]bool
}

// A watcher is a client that is told when a server fails or recovers.
type watcher struct {
	world    World
	tell     func([]api.ToolServer)
	bindings []binding
	told     []api.ToolServer
}

// NewPool starts nothing.
func NewPool(dirs config.Dirs, log *slog.Logger) *Pool {
	p := &Pool{
		catalogs: catalogs{filepath.Join(dirs.Runtime, "tool-catalogs")}, log: log,
		servers: map[string]*server{}, watchers: map[*watcher]bool{},
	}
	p.life, p.end = context.WithCancel(context.Background())
	return p
}

// Join starts a client's servers without waiting. Until ctx ends, tell, which must not block, gets their state at each change.
func (p *Pool) Join(ctx context.Context, world World, tell func([]api.ToolServer)) {
	w := &watcher{world: world, tell: tell}
	p.mu.Lock()
	p.watchers[w] = true
	p.mu.Unlock()
	context.AfterFunc(ctx, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.watchers, w)
	})
	go p.reconcile(world)
}

// Tools are those that the config files enable now. It waits, briefly and once, only for a server that it has never seen.
func (p *Pool) Tools(ctx context.Context, world World) (set tools.Set) {
	for _, b := range p.reconcile(world) {
		if b.server != nil {
			b.server.awaitCatalog(ctx)
			offered, _ := b.tools()
			set = append(set, offered...)
		}
	}
	return set
}

// reconcile reads every client's config, stops the servers that none calls for, and starts world's.
func (p *Pool) reconcile(world World) []binding {
	p.mu.Lock()
	defer p.mu.Unlock()
	bindings := p.bindAll(world)
	wanted := slices.Clone(bindings)
	for w := range p.watchers {
		w.bindings = p.bindAll(w.world)
		wanted = append(wanted, w.bindings...)
	}
	maps.DeleteFunc(p.servers, func(_ string, s *server) bool {
		unwanted := !slices.ContainsFunc(wanted, func(b binding) bool { return b.server == s })
		if unwanted {
			s.retire()
		}
		return unwanted
	})
	for _, b := range bindings {
		if b.server != nil {
			b.server.wake()
		}
	}
	p.report()
	return bindings
}

// bindAll covers the servers that have a tool on, and whatever cannot be read. It needs p.mu.
func (p *Pool) bindAll(world World) (bindings []binding) {
	for _, file := range toolfile.Files(world.Settings) {
		entries, err := file.Read()
		if err != nil {
			bindings = append(bindings, binding{entry: toolfile.Server{Name: filepath.Base(file.Path), Problem: err}})
		}
		for _, entry := range entries {
			if entry.Enabled && (entry.Problem != nil || len(entry.EnabledTools()) > 0) {
				bindings = append(bindings, p.bind(entry, world))
			}
		}
	}
	return bindings
}

// bind needs p.mu.
func (p *Pool) bind(entry toolfile.Server, world World) binding {
	if entry.Problem != nil {
		return binding{entry: entry}
	}
	t, err := newTarget(entry, world)
	if entry.Problem = err; err != nil {
		return binding{entry: entry}
	}
	if p.servers[t.key] == nil {
		p.servers[t.key] = p.newServer(t)
	}
	return binding{entry: entry, server: p.servers[t.key]}
}

func (p *Pool) changed() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.report()
}

// report needs p.mu.
func (p *Pool) report() {
	broken := func(states []api.ToolServer) []api.ToolServer {
		return slices.DeleteFunc(slices.Clone(states), func(s api.ToolServer) bool { return s.Problem == "" })
	}
	for w := range p.watchers {
		var states []api.ToolServer
		for _, b := range w.bindings {
			states = append(states, api.ToolServer{Name: b.entry.Name, Problem: b.problem()})
		}
		if !slices.Equal(broken(states), broken(w.told)) {
			w.told = states
			w.tell(states)
		}
	}
}

// Warm reports a server's process that is running or starting.
func (p *Pool) Warm() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(slices.Collect(maps.Values(p.servers)), (*server).warm)
}

// Rest stops every server. Each starts again with the next client.
func (p *Pool) Rest() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.servers {
		s.retire()
	}
	clear(p.servers)
}

// Close ends every call, and waits for the servers to stop.
func (p *Pool) Close() {
	p.mu.Lock()
	p.end()
	for _, s := range p.servers {
		s.retire()
	}
	p.mu.Unlock()
	p.running.Wait()
}
