package gateway

import (
	"slices"
	"sync"

	"qwenaudio/internal/api"
)

// A contender is a client with a microphone or speaker.
type contender struct {
	holder api.Holder
	send   func(api.Event)
	hush   func() // ends its turn
}

// The floor is the right to listen and speak aloud, which one client has at a time.
type floor struct {
	mu         sync.Mutex
	contenders []*contender
	holder     *contender
}

// join gives the floor to c if it is free, or if c insists.
func (f *floor) join(c *contender, takeover bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.contenders = append(f.contenders, c)
	if f.holder == nil || takeover {
		f.give(c)
	} else {
		c.send(api.Event{Type: api.VoiceOwnership, State: api.Busy, Holder: &f.holder.holder})
	}
}

func (f *floor) leave(c *contender) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.contenders = slices.DeleteFunc(f.contenders, func(other *contender) bool { return other == c })
	if f.holder == c {
		f.holder = nil
		for _, other := range f.contenders {
			other.send(api.Event{Type: api.VoiceOwnership, State: api.Available})
		}
	}
}

// claim reports whether c has the floor, after giving it to c if it was free or c insists.
func (f *floor) claim(c *contender, takeover bool) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.holder == nil || takeover && f.holder != c {
		f.give(c)
	}
	return f.holder == c
}

func (f *floor) heldBy(c *contender) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.holder == c
}

// give needs f.mu.
func (f *floor) give(c *contender) {
	if former := f.holder; former != nil {
		former.hush()
		former.send(api.Event{Type: api.VoiceDeactivated, Holder: &c.holder})
	}
	f.holder = c
	for _, other := range f.contenders {
		state := api.Busy
		if other == c {
			state = api.Active
		}
		other.send(api.Event{Type: api.VoiceOwnership, State: state, Holder: &c.holder})
	}
}
