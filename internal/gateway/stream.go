package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"net/http"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/wire"
)

const (
	// streamPatience drops a reader that takes nothing, and maxStreamBacklog one that takes too little.
	streamPatience   = 5 * time.Second
	maxStreamBacklog = 16 << 20
	// keepAliveEvery is well within the minute after which proxies cut a silent connection.
	keepAliveEvery = 25 * time.Second
)

// A stream is an answer in server-sent events.
type stream struct {
	// Outbox takes the events from a sender that must not wait.
	*wire.Outbox
	// open ends with the request, or when the reader is dropped.
	open context.Context
	drop context.CancelFunc
	w    http.ResponseWriter
}

// newStream writes nothing yet, so the request can still be refused.
func newStream(w http.ResponseWriter, r *http.Request) *stream {
	open, drop := context.WithCancel(r.Context())
	s := &stream{Outbox: wire.NewOutbox(maxStreamBacklog, drop), open: open, drop: drop, w: w}
	if !isPrivate(r) {
		go keepAlive(open, s.Push)
	}
	return s
}

func keepAlive(ctx context.Context, send func(api.Event)) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(keepAliveEvery):
			send(api.Event{Type: api.Alive})
		}
	}
}

// events yields what is pushed, and writes a comment for each sign of life.
func (s *stream) events() iter.Seq[api.Event] {
	return func(yield func(api.Event) bool) {
		for event := range s.All(s.open) {
			if event.Type == api.Alive {
				s.writeLine(":")
			} else if !yield(event) {
				return
			}
		}
	}
}

func (s *stream) write(value any) {
	data, _ := json.Marshal(value) // plain values always encode
	s.writeLine("data: " + string(data))
}

func (s *stream) writeLine(line string) {
	if s.open.Err() != nil {
		return
	}
	s.w.Header().Set("Content-Type", "text/event-stream")
	s.w.Header().Set("X-Accel-Buffering", "no") // or nginx holds the events back
	control := http.NewResponseController(s.w)
	_ = control.SetWriteDeadline(time.Now().Add(streamPatience))
	if _, err := fmt.Fprintf(s.w, "%s\n\n", line); err != nil || control.Flush() != nil {
		s.drop()
	}
}
