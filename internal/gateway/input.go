package gateway

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"qwenaudio/internal/api"
)

const (
	usualHold   = 15 * time.Second
	longestHold = 5 * time.Minute
	maxHolds    = 64
)

// An inputGate lets other programs, such as a dictation tool, have the microphone for a while.
type inputGate struct {
	// changed is told of the first hold and of the last one's end, under the lock, so that they cannot cross.
	changed func(api.Event)

	mu    sync.Mutex
	holds []api.Hold
	timer *time.Timer // for the next to run out; nil with none
}

func newInputGate(changed func(api.Event)) *inputGate { return &inputGate{changed: changed} }

func (g *gateway) inputChanged(event api.Event) {
	if event.Type == api.InputSuspend {
		g.floor.silence(api.InputSuspended)
	}
	g.hub.send(event)
}

// change drops the holds that have run out, applies edit to the rest, and returns the outcome.
func (i *inputGate) change(edit func(now int64)) api.Suspension {
	i.mu.Lock()
	defer i.mu.Unlock()
	was, now := len(i.holds) > 0, time.Now().UnixMilli()
	i.holds = slices.DeleteFunc(i.holds, func(hold api.Hold) bool { return hold.ExpiresAt <= now })
	edit(now)
	if i.timer != nil {
		i.timer.Stop()
	}
	status := i.describe()
	if status.Suspended {
		next := slices.MinFunc(i.holds, byExpiry).ExpiresAt
		i.timer = time.AfterFunc(time.Duration(next-now)*time.Millisecond, func() { i.change(func(int64) {}) })
	}
	if status.Suspended != was {
		i.changed(suspensionEvent(status))
	}
	return status
}

func byExpiry(a, b api.Hold) int { return int(a.ExpiresAt - b.ExpiresAt) }

// describe needs i.mu.
func (i *inputGate) describe() api.Suspension {
	status := api.Suspension{Suspended: len(i.holds) > 0, Holders: append([]api.Hold{}, i.holds...)}
	if status.Suspended {
		status.Owner, status.Reason = new(i.holds[0].Owner), i.holds[0].Reason
		status.ExpiresAt = new(slices.MaxFunc(i.holds, byExpiry).ExpiresAt)
	}
	return status
}

func suspensionEvent(status api.Suspension) api.Event {
	if !status.Suspended {
		return api.Event{Type: api.InputResume}
	}
	return api.Event{Type: api.InputSuspend, Owner: *status.Owner, Reason: status.Reason, ExpiresAt: *status.ExpiresAt}
}

func (i *inputGate) status() api.Suspension {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.describe()
}

// greet tells a client that has just joined of a suspension.
func (i *inputGate) greet(send func(api.Event)) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if status := i.describe(); status.Suspended {
		send(suspensionEvent(status))
	}
}

// suspend adds or renews a hold, unless there are too many.
func (i *inputGate) suspend(hold api.Hold) (status api.Suspension, held bool) {
	if hold.TTLMs <= 0 {
		hold.TTLMs = usualHold.Milliseconds()
	}
	hold.TTLMs = min(hold.TTLMs, longestHold.Milliseconds())
	status = i.change(func(now int64) {
		hold.Since, hold.ExpiresAt = now, now+hold.TTLMs
		if at := slices.IndexFunc(i.holds, func(other api.Hold) bool { return other.Owner == hold.Owner }); at >= 0 {
			hold.Since = i.holds[at].Since
			i.holds[at], held = hold, true
		} else if len(i.holds) < maxHolds {
			i.holds, held = append(i.holds, hold), true
		}
	})
	return status, held
}

func (i *inputGate) resume(owner string) api.Suspension {
	return i.change(func(int64) {
		i.holds = slices.DeleteFunc(i.holds, func(hold api.Hold) bool { return hold.Owner == owner })
	})
}

func (i *inputGate) routes(routes *http.ServeMux) {
	routes.HandleFunc("GET "+api.InputPath, func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, i.status()) })
	routes.HandleFunc("POST "+api.InputPath+"/resume", func(w http.ResponseWriter, r *http.Request) {
		if hold, ok := readHold(w, r); ok {
			reply(w, http.StatusOK, i.resume(hold.Owner))
		}
	})
	routes.HandleFunc("POST "+api.InputPath+"/suspend", func(w http.ResponseWriter, r *http.Request) {
		hold, ok := readHold(w, r)
		if !ok {
			return
		}
		if hold.Owner == "" {
			reply(w, http.StatusBadRequest, api.Failure{Error: "a suspension needs an owner", Code: "QWAUDIO_INPUT_OWNER_REQUIRED"})
		} else if status, held := i.suspend(hold); held {
			reply(w, http.StatusOK, status)
		} else {
			refuse(w, http.StatusTooManyRequests, fmt.Errorf("input is already suspended by %d owners, which is the limit", maxHolds))
		}
	})
}

func readHold(w http.ResponseWriter, r *http.Request) (hold api.Hold, ok bool) {
	ok = readBody(w, r, &hold)
	hold.Owner, hold.Reason = fmt.Sprintf("%.80s", strings.TrimSpace(hold.Owner)), fmt.Sprintf("%.200s", strings.TrimSpace(hold.Reason))
	return hold, ok
}
