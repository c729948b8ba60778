package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"qwenaudio/internal/wire"
)

const (
	// streamPatience drops a reader that takes nothing, and maxStreamBacklog one that takes too little.
	streamPatience   = 5 * time.Second
	maxStreamBacklog = 16 << 20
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
	return &stream{Outbox: wire.NewOutbox(maxStreamBacklog, drop), open: open, drop: drop, w: w}
}

func (s *stream) write(value any) {
	if s.open.Err() != nil {
		return
	}
	s.w.Header().Set("Content-Type", "text/event-stream")
	s.w.Header().Set("X-Accel-Buffering", "no") // or nginx holds the events back
	data, _ := json.Marshal(value)              // plain values always encode
	control := http.NewResponseController(s.w)
	_ = control.SetWriteDeadline(time.Now().Add(streamPatience))
	if _, err := fmt.Fprintf(s.w, "data: %s\n\n", data); err != nil || control.Flush() != nil {
		s.drop()
	}
}
