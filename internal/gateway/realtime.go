package gateway

import (
	"cmp"
	"context"
	"net/http"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"qwenaudio/internal/api"
	"qwenaudio/internal/wire"
)

// A socket on the TCP port is read no faster than this. A frame of audio counts as audioBytes at least, and any other as eventBytes.
const (
	socketBytesPerSecond = 8 << 20
	socketBurstBytes     = 2 * api.MaxFrameBytes
	audioBytes           = 1 << 10
	eventBytes           = 64 << 10
)

func (g *gateway) serveRealtime(w http.ResponseWriter, r *http.Request) {
	var conn *wire.Conn
	p, err := g.newPeer(cmp.Or(r.URL.Query().Get("sessionId"), "main"), isPrivate(r), func(event api.Event) { conn.Send(event) })
	if err != nil {
		refuse(w, http.StatusBadRequest, err)
		return
	}
	defer p.close()
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	conn = wire.ForGateway(socket)
	defer conn.Close()
	// The request ends when the gateway leaves, or the caller's key is revoked.
	defer context.AfterFunc(r.Context(), func() { _ = conn.Close() })()
	defer p.disconnect()

	if !p.private {
		pace := rate.NewLimiter(socketBytesPerSecond, socketBurstBytes)
		conn.Pace = func(kind api.Type, frameBytes int) error { return pace.WaitN(r.Context(), costOf(kind, frameBytes)) }
		go keepAlive(r.Context(), conn.Send)
	}
	conn.Send(api.Event{Type: api.VoiceState, State: api.Idle})
	for {
		event, err := conn.Receive()
		if err != nil {
			return
		}
		if event.Type == api.Connect {
			conn.UseBinaryAudio(event.Hello != nil && event.BinaryAudio)
		}
		p.handle(event)
	}
}

func costOf(kind api.Type, frameBytes int) int {
	if kind == api.AudioAppend {
		return max(frameBytes, audioBytes)
	}
	return max(frameBytes, eventBytes)
}
