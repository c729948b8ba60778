package standin

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"qwenaudio/audio"
)

const (
	commit = `{"type":"input_audio_buffer.commit"}`
	create = `{"type":"response.create"}`
	cancel = `{"type":"response.cancel"}`
	hello  = `{"type":"conversation.item.create","item":{"id":"msg_1","type":"message","role":"user","content":[{"type":"input_text","text":"Hi"}]}}`
)

// client speaks raw frames, and keeps every event that it reads.
type client struct {
	*Server
	t      *testing.T
	socket *websocket.Conn
	events []object
}

func dial(t *testing.T, s *Server, key, model string) (*client, int) {
	options := &websocket.DialOptions{HTTPClient: s.Client(), HTTPHeader: http.Header{"Authorization": {"Bearer " + key}}}
	socket, response, err := websocket.Dial(t.Context(), s.URL+"?model="+model, options) //nolint:bodyclose // Dial closes it
	if response == nil {
		t.Fatal(err)
	}
	return &client{Server: s, t: t, socket: socket}, response.StatusCode
}

// connect opens a session, for push-to-talk unless handsFree.
func connect(t *testing.T, o Options, handsFree bool) *client {
	s := Start(t, o)
	c, _ := dial(t, s, Key, s.Model())
	if s.is(dashScope) {
		c.say(update(pick(handsFree, "", `"turn_detection":null`)))
	} else {
		c.say(update(`"type":"realtime","audio":{"input":{"transcription":{"model":"whisper-1"}` + pick(handsFree, "", `,"turn_detection":null`) + `}}`))
	}
	c.until(pick(s.has(SilentUpdate), "session.created", "session.updated"))
	return c
}

func update(settings string) string { return `{"type":"session.update","session":{` + settings + `}}` }

func output(callID string) string {
	return `{"type":"conversation.item.create","item":{"type":"function_call_output","call_id":"` + callID + `","output":"ok"}}`
}

func truncate(id string, ms int) string {
	return fmt.Sprintf(`{"type":"conversation.item.truncate","item_id":%q,"content_index":0,"audio_end_ms":%d}`, id, ms)
}

// appends carries pcm in several frames.
func appends(pcm []int16) (frames []string) {
	for piece := range slices.Chunk(pcm, 16000) {
		frames = append(frames, `{"type":"input_audio_buffer.append","audio":"`+base64.StdEncoding.EncodeToString(audio.Bytes(piece))+`"}`)
	}
	return frames
}

func speech() []string  { return appends(Tone(time.Second, 16000)) }
func silence() []string { return appends(make([]int16, 24000)) }

func (c *client) say(frames ...string) {
	c.t.Helper()
	for _, frame := range frames {
		if err := c.socket.Write(c.t.Context(), websocket.MessageText, []byte(frame)); err != nil {
			c.t.Fatal(err)
		}
	}
}

func (c *client) next() (object, error) {
	ctx, stop := context.WithTimeout(c.t.Context(), 20*time.Second)
	defer stop()
	_, data, err := c.socket.Read(ctx)
	if err != nil {
		return nil, err
	}
	var event object
	if err := json.Unmarshal(data, &event); err != nil {
		c.t.Fatal(err)
	}
	if c.is(OpenAI) && event["type"] != "response.novelty.delta" {
		if err := checkOfficial(serverSchema, event); err != nil {
			c.t.Errorf("%s: %v", data, err)
		}
	}
	c.events = append(c.events, event)
	return event, nil
}

// until reads up to the first event whose type ends in suffix.
func (c *client) until(suffix string) object {
	c.t.Helper()
	for {
		event, err := c.next()
		if err != nil {
			c.t.Fatalf("no %s after %v: %v", suffix, order(c.events), err)
		}
		if strings.HasSuffix(textAt(event, "type"), suffix) {
			return event
		}
	}
}

func (c *client) untilClosed() websocket.StatusCode {
	for {
		if _, err := c.next(); err != nil {
			return websocket.CloseStatus(err)
		}
	}
}

// seen is the events read so far whose type ends in suffix.
func (c *client) seen(suffix string) []object {
	return slices.DeleteFunc(slices.Clone(c.events), func(e object) bool { return !strings.HasSuffix(textAt(e, "type"), suffix) })
}

func (c *client) sound() (pcm []byte) {
	for _, event := range c.seen("audio.delta") {
		piece, _ := base64.StdEncoding.DecodeString(textAt(event, "delta"))
		pcm = append(pcm, piece...)
	}
	return pcm
}

// order is the types of events, with each run of deltas as one. Input transcripts keep no order.
func order(events []object) (types []string) {
	for _, event := range events {
		if name := textAt(event, "type"); !strings.HasPrefix(name, transcription) {
			types = append(types, pick(strings.HasSuffix(name, ".delta"), "deltas", name))
		}
	}
	return slices.Compact(types)
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s: got %.400v, want %.400v", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}
