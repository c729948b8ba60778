package gateway

import (
	"cmp"
	"context"
	"net/http"
	"sync"

	"github.com/coder/websocket"

	"qwenaudio/internal/api"
	"qwenaudio/internal/wire"
	"qwenaudio/session"
	"qwenaudio/session/news"
)

// A peer is one realtime socket. Only the goroutine that reads it touches the fields.
type peer struct {
	gateway   *gateway
	conn      *wire.Conn
	private   bool
	sessionID string
	session   *session.Session

	// voices counts those that are still to be closed.
	voices sync.WaitGroup

	// These are set by a Connect event.
	world     world
	client    *session.Client
	contender *contender     // nil if it has no sound devices
	listener  *news.Listener // nil if it is a script
	cancel    context.CancelFunc
}

func (g *gateway) serveRealtime(w http.ResponseWriter, r *http.Request) {
	id := cmp.Or(r.URL.Query().Get("sessionId"), "main")
	conversation, err := g.conversations.enter(id)
	if err != nil {
		refuse(w, http.StatusBadRequest, err)
		return
	}
	p := &peer{gateway: g, private: isPrivate(r), sessionID: id, session: conversation, world: g.ownWorld()}
	defer func() {
		p.voices.Wait()
		if exchanges, ended := g.conversations.leave(id); ended {
			g.memory.conversationEnded(p.world, id, exchanges)
		}
	}()
	socket, err := websocket.Accept(w, r, nil) // refuses a foreign Origin
	if err != nil {
		return
	}
	p.conn = wire.ForGateway(socket)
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
	if p.listener == nil {
		return
	}
	switch event.Type {
	case api.Presence:
		p.listener.SetSilent(event.Silent)
		p.listener.Present()
	case api.InputStart, api.InputCommit, api.InputMessage, api.TextMessage, api.Interrupt:
		p.listener.Present()
	}
}

func (p *peer) connect(hello *api.Hello) {
	p.disconnect()
	p.conn.UseBinaryAudio(hello.BinaryAudio)
	g := p.gateway
	p.world = g.newWorld(hello.World, p.private)
	p.world.settings = withChoice(p.world.settings, hello)
	var client *session.Client
	if !hello.NoDevice && (hello.WantsSpeech() || hello.SendsSpeech()) {
		p.contender = &contender{
			holder: api.Holder{Type: cmp.Or(hello.ClientType, "web"), Label: hello.ClientLabel, InstanceID: hello.ClientInstanceID},
			send:   p.conn.Send,
			hush:   func() { p.session.Withdraw(client) },
		}
	}
	if !hello.NoDevice {
		p.listener = p.listen()
	}
	client = p.newClient(hello)
	p.client = client
	if p.contender != nil {
		g.floor.join(p.contender, hello.Takeover)
	}
	var ctx context.Context
	ctx, p.cancel = context.WithCancel(context.Background())
	g.external.join(ctx, p.world, p.conn.Send)
	g.memory.conversationBegan(p.world, p.sessionID)
	p.session.Join(ctx, client)
	g.hub.join(p, p.conn.Send)
	for _, request := range g.desk.Pending() {
		p.conn.Send(g.withTask(permissionEvent(request)))
	}
}

func (p *peer) disconnect() {
	if p.client == nil {
		return
	}
	p.cancel()
	p.gateway.hub.leave(p)
	voice, free := p.client.Voice, p.session.Leave(p.client)
	if p.listener != nil {
		p.listener.Leave()
	}
	if p.contender != nil {
		p.gateway.floor.leave(p.contender)
	}
	p.voices.Go(func() {
		select {
		case <-free:
		case <-p.gateway.life.over.Done():
		}
		voice.Close()
	})
	p.client, p.contender, p.listener = nil, nil, nil
}
