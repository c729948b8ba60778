package news

import "time"

// WatchedFor is how much longer someone counts as being at a screen, if they give no further sign. It is 0 if nobody does.
func (a *Announcer) WatchedFor() (longest time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, l := range a.listeners {
		longest = max(longest, l.AwayAfter-time.Since(l.activeAt))
	}
	return longest
}
