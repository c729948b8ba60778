// Package wire carries events over a WebSocket, for both of its ends.
package wire

import (
	"context"
	"encoding/json"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"qwenaudio/internal/api"
)

const (
	// maxBacklog is more than the longest answer's sound. A peer that falls further behind is cut off.
	maxBacklog = 96 << 20
	// stallLimit is how long the gateway waits for a client to take one frame.
	stallLimit = time.Minute
	// closeGrace is how long Close lets queued events drain.
	closeGrace = time.Second
)

// A Conn is one end of the realtime socket.
type Conn struct {
	// Pace, if set, is told of each frame that Receive reads, even one that it skips. It may wait, and its error is Receive's.
	Pace func(kind api.Type, frameBytes int) error

	socket  *websocket.Conn
	gateway bool // which end this is
	binary  atomic.Bool
	outbox  *Outbox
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
	conn := &Conn{socket: socket, gateway: gateway, drained: make(chan struct{})}
	conn.outbox = NewOutbox(maxBacklog, func() { _ = socket.CloseNow() }) // Receive reports it
	go conn.drain()
	return conn
}

// UseBinaryAudio chooses how audio is sent from now on.
func (c *Conn) UseBinaryAudio(on bool) { c.binary.Store(on) }

// Send queues an event and never waits. Events arrive in order, all of them, or else the connection fails.
func (c *Conn) Send(event api.Event) { c.outbox.Push(event) }

func (c *Conn) drain() {
	defer close(c.drained)
	defer c.outbox.Close()
	for event := range c.outbox.All(context.Background()) {
		if c.write(event) != nil {
			return
		}
	}
}

func (c *Conn) write(event api.Event) error {
	ctx := context.Background()
	if c.gateway {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, stallLimit) // which closes the socket
		defer cancel()
	}
	kind, frame := c.encode(event)
	return c.socket.Write(ctx, kind, frame)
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
		event, ok := c.decode(kind, frame)
		if c.Pace != nil {
			err = c.Pace(event.Type, len(frame))
		}
		if ok || err != nil {
			return event, err
		}
	}
}

func (c *Conn) decode(kind websocket.MessageType, frame []byte) (event api.Event, ok bool) {
	switch {
	case kind == websocket.MessageText:
		ok = json.Unmarshal(frame, &event) == nil
		return event, ok
	case c.gateway:
		return api.Event{Type: api.AudioAppend, Audio: frame}, true
	}
	return decodeSpeech(frame)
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
