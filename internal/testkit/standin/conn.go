package standin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/coder/websocket"
)

// conn is one session. Except for read, its methods need the server's lock.
type conn struct {
	*Server
	socket *websocket.Conn
	index  int
	model  model
	ctx    context.Context
	abort  context.CancelFunc
	outbox chan func() // socket operations, in order
	closed bool
	idle   *time.Timer

	session                object
	configured, heardAudio bool
	spoke                  bool

	buffer      []byte
	detector    detector
	lateEvents  []object // transcripts that wait for response.done
	lostCommit  bool     // the last commit was refused
	items       []*Item
	gone        map[string]bool // items and calls that the service dropped by itself
	heldItems   []object
	fresh       bool // there is input that no response has answered
	lostOutput  bool // a forgotten call's output was refused, and no input followed
	reply       *response
	clientEvent string // the event_id being handled
}

func newConn(s *Server, socket *websocket.Conn, index int, modelName string) *conn {
	c := &conn{Server: s, socket: socket, index: index, outbox: make(chan func(), 1<<14), gone: map[string]bool{}}
	c.ctx, c.abort = context.WithCancel(context.Background())
	listed, ok := s.dialect.models[modelName]
	c.model = pick(ok, listed, s.dialect.fallback)
	c.session = c.defaultSession(modelName)
	socket.SetReadLimit(pick[int64](s.is(dashScope), pick[int64](s.has(SmallFrames), 256<<10, 1<<20), 21<<20))
	s.running.Go(func() {
		for {
			select {
			case operation := <-c.outbox:
				operation()
			case <-c.ctx.Done():
				return
			}
		}
	})
	return c
}

func (c *conn) begin() {
	c.upgrades[c.index].Accepted, c.upgrades[c.index].Open = true, true
	c.send("session.created", object{"session": c.session})
	if limit := c.lifetime(); limit > 0 {
		c.after(limit, c.expire)
	}
	c.restartIdleTimer()
}

// restartIdleTimer is for responses only: audio and pings do not keep a session alive.
func (c *conn) restartIdleTimer() {
	if c.idle != nil {
		c.idle.Stop()
	}
	if limit := cmp.Or(c.options.IdleAfter, c.dialect.idle); limit > 0 && c.reply == nil {
		c.idle = c.after(limit, c.closeIdle)
	}
}

func (c *conn) after(delay time.Duration, do func()) *time.Timer {
	return time.AfterFunc(delay, func() {
		c.locked(func() {
			if !c.closed {
				do()
			}
		})
	})
}

func (c *conn) read() {
	defer func() { _ = c.socket.CloseNow() }()
	defer c.abort()
	for {
		kind, data, err := c.socket.Read(c.ctx)
		at := time.Now()
		if err != nil {
			c.locked(func() {
				if errors.Is(err, websocket.ErrMessageTooBig) {
					c.violate("a frame was too large: %v", err)
				}
				c.markClosed()
			})
			return
		}
		c.locked(func() { c.receive(kind, data, at) })
	}
}

func (c *conn) receive(kind websocket.MessageType, data []byte, at time.Time) {
	var event object
	err := json.Unmarshal(data, &event)
	name := textAt(event, "type")
	c.frames = append(c.frames, Frame{Conn: c.index, Type: name, Data: data, At: at})
	if name == c.dropOn && c.dropAfter > 0 && !c.closed {
		if c.dropAfter--; c.dropAfter == 0 {
			c.drop()
		}
	}
	if c.closed {
		return
	}
	c.clientEvent = textAt(event, "event_id")
	defer func() { c.clientEvent = "" }()
	if err != nil || kind != websocket.MessageText {
		c.refuse("frame", mistake("invalid_json", "", "The frame is not a JSON object in text."))
		if c.is(SpeechToSpeech) {
			c.drop()
		}
		return
	}
	if !c.configured && name != "session.update" {
		c.violate("%s: sent before the session was updated", name)
	}
	if c.wellFormed(name, event) {
		c.refuse(name, c.handle(name, event))
	}
}

func (c *conn) wellFormed(name string, event object) bool {
	problem := mistake("invalid_value", "type", "Invalid value: '%s'. It is not a supported event type.", name)
	if check, ok := c.dialect.events[name]; ok {
		problem = check("", event)
	}
	if problem == nil && c.is(OpenAI) {
		if err := checkOfficial(clientSchema, event); err != nil {
			problem = mistake("invalid_value", "", "%v", err)
		}
	}
	switch {
	case problem == nil:
		return true
	case problem.code == "unknown_parameter" && c.has(LaxFields):
		c.violate("%s: %s", name, problem.message)
		return true
	case c.is(SpeechToSpeech):
		problem.code = "unknown_or_invalid_event"
	}
	c.refuse(name, problem)
	return false
}

func (c *conn) handle(name string, event object) *refusal {
	switch name {
	case "session.update":
		return c.update(objectAt(event, "session"))
	case "input_audio_buffer.append":
		return c.appendAudio(textAt(event, "audio"))
	case "input_audio_buffer.commit":
		return c.commit()
	case "input_audio_buffer.clear":
		c.clear()
	case "conversation.item.create":
		return c.createItem(event)
	case "conversation.item.delete", "conversation.item.retrieve":
		return c.deleteOrRetrieve(name, textAt(event, "item_id"))
	case "conversation.item.truncate":
		return c.truncate(event)
	case "response.create":
		return c.createResponse(objectAt(event, "response"))
	case "response.cancel":
		return c.cancel(textAt(event, "response_id"))
	}
	return nil
}

func (c *conn) send(name string, event object) {
	event["type"], event["event_id"] = name, c.newID("event")
	data, _ := json.Marshal(event)
	c.write(data)
}

// write ignores a failure, which the reader sees too.
func (c *conn) write(data []byte) {
	c.enqueue(func() { _ = c.socket.Write(c.ctx, websocket.MessageText, data) })
}

func (c *conn) enqueue(operation func()) {
	if c.closed {
		return
	}
	select {
	case c.outbox <- operation:
	case <-c.ctx.Done():
	}
}

func (c *conn) close(code websocket.StatusCode, reason string) {
	c.enqueue(func() { _ = c.socket.Close(code, reason) })
	c.markClosed()
}

func (c *conn) drop() {
	c.enqueue(c.abort)
	c.markClosed()
}

func (c *conn) markClosed() {
	if c.upgrades[c.index].Open && c.has(SlowSlot) {
		c.slotFreeAt = time.Now().Add(200 * time.Millisecond)
	}
	c.closed, c.upgrades[c.index].Open = true, false
}
