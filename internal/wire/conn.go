// Package wire carries events over a WebSocket, for both of its ends.
package wire

import (
	"context"
	"encoding/json"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"qwenaudio/internal/api"
	"qwenaudio/internal/queue"
)

const (
	// maxBacklog is more than the longest answer's sound. A peer that falls further behind is cut off.
	maxBacklog = 96 << 20
	// closeGrace is how long Close lets queued events drain.
	closeGrace = time.Second
)

// A Conn is one end of the realtime socket.
type Conn struct {
	socket  *websocket.Conn
	gateway bool // which end this is
	binary  atomic.Bool
	outbox  *queue.Queue[api.Event]
	backlog atomic.Int64
	drained chan struct{}
}

// ForClient wraps a client's end. It sends audio in binary frames.
func ForClient(socket *websocket.Conn) *Conn {
	conn := open(socket, false)
	conn.UseBinaryAudio(true)
	return conn
}

// ForGateway wraps the gateway's end.
func ForGateway(socket *websocket.Conn) *Conn { return open(socket, true) }

func open(socket *websocket.Conn, gateway bool) *Conn {
	socket.SetReadLimit(api.MaxFrameBytes)
	conn := &Conn{socket: socket, gateway: gateway, outbox: queue.New[api.Event](), drained: make(chan struct{})}
	go conn.drain()
	return conn
}

// UseBinaryAudio chooses how audio is sent from now on.
func (c *Conn) UseBinaryAudio(on bool) { c.binary.Store(on) }

// Send queues an event and never waits. Events arrive in order, all of them, or else the connection fails.
func (c *Conn) Send(event api.Event) {
	if c.backlog.Add(weight(event)) > maxBacklog {
		c.outbox.Close()
		go c.socket.CloseNow() //nolint:errcheck // Receive reports it
		return
	}
	c.outbox.Push(event)
}

func weight(event api.Event) int64 {
	const envelope = 512
	size := envelope + len(event.Audio) + len(event.Content) + len(event.Text)
	for _, part := range event.Parts {
		size += len(part.Text) + len(part.URL)
	}
	return int64(size)
}

func (c *Conn) drain() {
	defer close(c.drained)
	for event := range c.outbox.All(context.Background()) {
		kind, frame := c.encode(event)
		if c.socket.Write(context.Background(), kind, frame) != nil {
			c.outbox.Close()
			return
		}
		c.backlog.Add(-weight(event))
	}
}

func (c *Conn) encode(event api.Event) (websocket.MessageType, []byte) {
	switch {
	case event.Type == api.AudioAppend && c.binary.Load():
		return websocket.MessageBinary, event.Audio
	case event.Type == api.AudioDelta && c.binary.Load():
		return websocket.MessageBinary, encodeSpeech(event)
	}
	frame, _ := json.Marshal(event) // an Event always encodes
	return websocket.MessageText, frame
}

// Receive waits for the next event. Frames that are not events are skipped, as the protocol asks.
func (c *Conn) Receive() (api.Event, error) {
	for {
		kind, frame, err := c.socket.Read(context.Background())
		if err != nil {
			return api.Event{}, err
		}
		var event api.Event
		switch {
		case kind == websocket.MessageText:
			if json.Unmarshal(frame, &event) == nil {
				return event, nil
			}
		case c.gateway:
			return api.Event{Type: api.AudioAppend, Audio: frame}, nil
		default:
			if event, ok := decodeSpeech(frame); ok {
				return event, nil
			}
		}
	}
}

// Close sends what is queued, if the peer takes it soon, and hangs up.
func (c *Conn) Close() error {
	c.outbox.Close()
	select {
	case <-c.drained:
	case <-time.After(closeGrace):
	}
	return c.socket.CloseNow()
}
