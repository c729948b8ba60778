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

// Attended reports whether any conversation is open for news.
func (a *Announcer) Attended() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.listeners) > 0
}
