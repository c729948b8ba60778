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
	// muted contenders are told who has the floor, but never given it. The floor's lock guards this.
	muted bool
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
	f.offer(c, takeover)
}

// unmute is join for one who has been muted.
func (f *floor) unmute(c *contender, takeover bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	c.muted = false
	f.offer(c, takeover)
}

func (f *floor) mute(c *contender) {
	f.mu.Lock()
	defer f.mu.Unlock()
	c.muted = true
	c.hush()
	f.release(c)
}

func (f *floor) leave(c *contender) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.contenders = slices.DeleteFunc(f.contenders, func(other *contender) bool { return other == c })
	f.release(c)
}

// claim reports whether c has the floor, after giving it to c if it was free or c insists.
func (f *floor) claim(c *contender, takeover bool) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.take(c, takeover)
	return f.holder == c
}

// silence stops whatever is being heard or said aloud.
func (f *floor) silence(reason string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.holder != nil {
		f.holder.hush()
		f.holder.send(api.Event{Type: api.PlaybackClear, Reason: reason})
	}
}

func (f *floor) held() bool { return !f.heldBy(nil) }

func (f *floor) heldBy(c *contender) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.holder == c
}

// offer is take, after which c has been told where it stands. It needs f.mu, as do those below.
func (f *floor) offer(c *contender, takeover bool) {
	if !f.take(c, takeover) {
		f.tell(c)
	}
}

// take reports whether the floor changed hands.
func (f *floor) take(c *contender, takeover bool) bool {
	former := f.holder
	if c.muted || former == c || former != nil && !takeover {
		return false
	}
	if former != nil {
		former.hush()
		former.send(api.Event{Type: api.VoiceDeactivated, Holder: &c.holder})
	}
	f.holder = c
	f.tell(f.contenders...)
	return true
}

func (f *floor) release(c *contender) {
	if f.holder == c {
		f.holder = nil
		f.tell(f.contenders...)
	}
}

func (f *floor) tell(contenders ...*contender) {
	for _, c := range contenders {
		switch f.holder {
		case nil:
			c.send(api.Event{Type: api.VoiceOwnership, State: api.Available})
		case c:
			c.send(api.Event{Type: api.VoiceOwnership, State: api.Active, Holder: &c.holder})
		default:
			c.send(api.Event{Type: api.VoiceOwnership, State: api.Busy, Holder: &f.holder.holder})
		}
	}
}
