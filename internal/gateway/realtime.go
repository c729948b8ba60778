package gateway

import (
	"cmp"
	"context"
	"net/http"

	"github.com/coder/websocket"

	"qwenaudio/internal/api"
	"qwenaudio/internal/wire"
	"qwenaudio/session"
)

// A peer is one realtime socket. Only the goroutine that reads it touches the fields.
type peer struct {
	gateway *gateway
	conn    *wire.Conn
	private bool
	session *session.Session

	// These are set by a Connect event.
	client    *session.Client
	contender *contender // nil if it has no sound devices
	cancel    context.CancelFunc
}

func (g *gateway) serveRealtime(w http.ResponseWriter, r *http.Request, private bool) {
	if !g.life.admit() {
		reply(w, http.StatusServiceUnavailable, api.Failure{Error: "the gateway is stopping"})
		return
	}
	defer g.life.dismiss()
	id := cmp.Or(r.URL.Query().Get("sessionId"), "main")
	conversation, err := g.conversations.enter(id)
	if err != nil {
		reply(w, http.StatusBadRequest, api.Failure{Error: err.Error()})
		return
	}
	defer g.conversations.leave(id)
	socket, err := websocket.Accept(w, r, nil) // refuses a foreign Origin
	if err != nil {
		return
	}
	p := &peer{gateway: g, conn: wire.ForGateway(socket), private: private, session: conversation}
	defer p.conn.Close()
	defer context.AfterFunc(g.life.over, func() { _ = p.conn.Close() })()
	defer p.disconnect()

	p.conn.Send(api.Event{Type: api.VoiceState, State: api.Idle})
	for {
		event, err := p.conn.Receive()
		if err != nil {
			return
		}
		p.handle(event)
	}
}

func (p *peer) handle(event api.Event) {
	if event.Type == api.Connect {
		p.connect(cmp.Or(event.Hello, &api.Hello{}))
		return
	}
	if p.client == nil {
		return
	}
	if p.contender != nil {
		switch floor := &p.gateway.floor; event.Type {
		case api.InputStart:
			floor.claim(p.contender, true)
		case api.AudioAppend:
			if !floor.claim(p.contender, false) {
				return
			}
		case api.InputMessage, api.TextMessage, api.InputRetry:
			// Typing never talks over the client that holds the voice.
			event.Silent = event.Silent || !floor.claim(p.contender, false)
		}
	}
	p.session.Handle(p.client, event)
}

func (p *peer) connect(hello *api.Hello) {
	p.disconnect()
	p.conn.UseBinaryAudio(hello.BinaryAudio)
	settings := p.gateway.Config.Values
	if p.private && hello.Settings != nil {
		settings = hello.Settings
	}
	client := p.gateway.newClient(hello, withChoice(settings, hello), p.conn.Send)
	p.client = client
	if !hello.NoDevice && (hello.WantsSpeech() || hello.SendsSpeech()) {
		p.contender = &contender{
			holder: api.Holder{Type: cmp.Or(hello.ClientType, "web"), Label: hello.ClientLabel, InstanceID: hello.ClientInstanceID},
			send:   p.conn.Send,
			hush:   func() { p.session.Withdraw(client) },
		}
		p.gateway.floor.join(p.contender, hello.Takeover)
	}
	var ctx context.Context
	ctx, p.cancel = context.WithCancel(context.Background())
	p.session.Join(ctx, client)
}

func (p *peer) disconnect() {
	if p.client == nil {
		return
	}
	p.cancel()
	p.session.Leave(p.client)
	if p.contender != nil {
		p.gateway.floor.leave(p.contender)
	}
	p.client.Voice.Close()
	p.client, p.contender = nil, nil
}
