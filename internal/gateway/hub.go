package gateway

import (
	"maps"
	"sync"

	"qwenaudio/internal/api"
)

// A hub passes what concerns the user, rather than one conversation, to every client.
type hub struct {
	mu      sync.Mutex
	members map[*peer]func(api.Event)
}

func (h *hub) join(p *peer, send func(api.Event)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.members == nil {
		h.members = map[*peer]func(api.Event){}
	}
	h.members[p] = send
}

func (h *hub) leave(p *peer) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.members, p)
}

func (h *hub) size() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.members)
}

func (h *hub) send(event api.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for send := range maps.Values(h.members) {
		send(event)
	}
}

// publish tells every client, and the parts that follow events. It does not wait, so it may be called under a lock.
func (g *gateway) publish(event api.Event) { g.events.Push(event) }

// relay passes on what is published, in order.
func (g *gateway) relay(event api.Event) {
	if event.Permission != nil {
		event = g.withTask(event)
	}
	g.hub.send(event)
	g.recall.observe(event)
	g.announcer.Observe(event)
	g.schedules.desktop.observe(event)
	g.channels.observe(event)
}
