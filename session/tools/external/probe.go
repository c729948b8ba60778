package external

import (
	"context"
	"errors"

	"qwenaudio/session/tools"
	"qwenaudio/session/tools/external/toolfile"
)

// A Probe is one server, opened by a command and not by a conversation.
type Probe struct{ binding }

// Open connects to a server, whatever is enabled, and keeps what it offers for the next gateway.
func (p *Pool) Open(ctx context.Context, entry toolfile.Server, world World) (Probe, error) {
	p.mu.Lock()
	b := p.bind(entry, world)
	p.mu.Unlock()
	if b.server == nil {
		return Probe{}, b.entry.Problem
	}
	if _, err := b.server.connected(ctx); err != nil {
		return Probe{}, errors.New(b.server.reason(err))
	}
	return Probe{b}, nil
}

// A Listing is an offer, and what the config makes of it.
type Listing struct {
	Offer
	ModelName string `json:"modelName"`
	Enabled   bool   `json:"enabled"`
	// Asks says that a call needs the user's yes.
	Asks bool `json:"asks"`
}

// List is all that the server offers.
func (p Probe) List() []Listing {
	offers, _ := p.server.state()
	listings := []Listing{}
	for _, offer := range offers {
		listings = append(listings, Listing{offer, p.modelName(offer.Name), p.entry.Policy(offer.Name).Enabled, p.asks(offer)})
	}
	return listings
}

// Problem tells of enabled tools that cannot be used; it is empty if there are none.
func (p Probe) Problem() string { return p.problem() }

// Find returns a tool that can be used, enabled or not.
func (p Probe) Find(name string) (Offer, error) {
	offers, _ := p.server.state()
	return find(offers, name)
}

// Call runs a tool as a turn would, but asks nobody.
func (p Probe) Call(ctx context.Context, offer Offer, arguments string) tools.Result {
	return p.tool(offer).Do(ctx, tools.NewCall(arguments))
}
