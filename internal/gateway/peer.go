package gateway

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/models"
	"qwenaudio/session"
	"qwenaudio/session/local"
	"qwenaudio/session/news"
)

// A peer is one client in one conversation, whatever carries its events. Only one goroutine may call its methods.
type peer struct {
	gateway   *gateway
	send      func(api.Event)
	private   bool
	sessionID string
	session   *session.Session
	// noConsent leaves its model no way to settle a request.
	noConsent bool

	// voices counts those that are still to be closed.
	voices sync.WaitGroup
	// link is the last news of its voice. The hub reads it, and hello, while the peer is a member.
	link atomic.Pointer[voiceLink]

	// These are set by a Connect event.
	hello     *api.Hello
	world     world
	client    *session.Client
	contender *contender     // nil if the voice is no concern of its
	listener  *news.Listener // nil if it is a script
	// recogniser hears remarks and the wake phrase, whichever voice answers.
	recogniser *local.Voice
	micClosed  bool
	cancel     context.CancelFunc
}

type voiceLink struct{ provider, state string }

// newPeer enters a conversation. send must not wait. The peer's first event must be a Connect, and it must be closed.
func (g *gateway) newPeer(sessionID string, private bool, send func(api.Event)) (*peer, error) {
	conversation, err := g.conversations.enter(sessionID)
	if err != nil {
		return nil, err
	}
	return &peer{gateway: g, send: send, private: private, sessionID: sessionID, session: conversation, world: g.ownWorld()}, nil
}

// close waits for a summary that the peer's voice is writing.
func (p *peer) close() {
	p.disconnect()
	p.voices.Wait()
	if exchanges, ended := p.gateway.conversations.leave(p.sessionID); ended {
		p.gateway.memory.conversationEnded(p.world, p.sessionID, exchanges)
	}
}

func (p *peer) handle(event api.Event) {
	if event.Type == api.Connect {
		hello := cmp.Or(event.Hello, &api.Hello{})
		hello.RealtimeProvider = cmp.Or(hello.RealtimeProvider, event.Provider)
		p.connect(hello)
		return
	}
	if p.client == nil || p.contender != nil && !p.contend(&event) {
		return
	}
	p.session.Handle(p.client, event)
	if p.listener == nil {
		return
	}
	switch event.Type {
	case api.Presence:
		p.listener.SetSilent(event.Silent)
		p.listener.Present()
	case api.InputStart, api.InputCommit, api.InputMessage, api.TextMessage, api.Interrupt, api.Unmute, api.InputUnmute, api.Wake:
		p.listener.Present()
	}
}

// contend does what an event means for the voice and the microphone, and reports whether the conversation is to have it.
func (p *peer) contend(event *api.Event) bool {
	floor, input := &p.gateway.floor, p.gateway.input
	switch event.Type {
	case api.InputStart:
		if status := input.status(); status.Suspended {
			p.send(api.Event{Type: api.Error, TurnID: event.TurnID, Code: api.InputSuspended, Message: fmt.Sprintf("the microphone is suspended by %s", *status.Owner)})
			p.send(api.Event{Type: api.TurnDone, TurnID: event.TurnID})
			return false
		}
		floor.claim(p.contender, true)
	case api.AudioAppend:
		return !p.micClosed && !input.status().Suspended && floor.claim(p.contender, false)
	case api.InputMessage, api.TextMessage, api.InputRetry:
		// Typing never talks over the client that holds the voice.
		event.Silent = event.Silent || !floor.claim(p.contender, false)
	case api.InputMute:
		p.micClosed = true
	case api.Mute:
		floor.mute(p.contender)
	case api.Unmute, api.InputUnmute:
		p.unmute(event.Hello != nil && event.Takeover)
	}
	return true
}

func (p *peer) unmute(takeover bool) {
	switch hello := *p.hello; {
	case hello.TextOnly:
	case hello.WantsSpeech():
		p.micClosed = false
		p.gateway.floor.unmute(p.contender, takeover)
	default: // its voice was readied for text alone
		hello.OutputEnabled, hello.InputEnabled, hello.Takeover = new(true), new(true), takeover
		p.connect(&hello)
	}
}

func (p *peer) connect(hello *api.Hello) {
	p.disconnect()
	g := p.gateway
	p.hello, p.micClosed = hello, !hello.SendsSpeech()
	p.world = g.newWorld(hello.World, p.private)
	if voice := hello.RealtimeVoice; !p.private && models.IsPath(voice) && voice != p.world.settings.Get(config.LocalVoice) {
		hello.RealtimeVoice = ""
		p.send(api.Event{Type: api.Warning, Message: "the voice is unchanged: only the gateway's own machine can name a file as one"})
	}
	p.world.settings = withChoice(p.world.settings, hello)
	var client *session.Client
	if voiced := hello.WantsSpeech() || hello.SendsSpeech(); voiced && !hello.NoDevice || hello.NodeStyle() {
		p.contender = &contender{holder: holderOf(hello), send: p.send, hush: func() { p.session.Withdraw(client) }, muted: !voiced}
	}
	if !hello.NoDevice {
		p.listener = p.listen()
	}
	p.recogniser = local.New(g.engines, p.world.settings, p.world.locale)
	client = p.newClient(hello)
	p.client = client
	if p.contender != nil {
		g.floor.join(p.contender, hello.Takeover)
	}
	var ctx context.Context
	ctx, p.cancel = context.WithCancel(context.Background())
	g.toolServers.Join(ctx, p.world.forToolServers(), func(servers []api.ToolServer) {
		p.send(api.Event{Type: api.ToolServers, Servers: servers})
	})
	g.memory.conversationBegan(p.world, p.sessionID)
	p.session.Join(ctx, client)
	relay := p.send
	if hello.NodeStyle() {
		relay = p.sendNodeStyle
	}
	g.hub.join(p, relay)
	g.input.greet(p.send)
	for _, request := range g.desk.Pending() {
		relay(g.withTask(permissionEvent(request)))
	}
}

// holderOf clips what every other client is sent.
func holderOf(hello *api.Hello) api.Holder {
	clip := func(text string) string { return fmt.Sprintf("%.80s", text) }
	return api.Holder{Type: clip(cmp.Or(hello.ClientType, "web")), Label: clip(hello.ClientLabel), InstanceID: clip(hello.ClientInstanceID)}
}

func (p *peer) disconnect() {
	if p.client == nil {
		return
	}
	p.cancel()
	p.recogniser.Close()
	p.gateway.hub.leave(p)
	voice, free := p.client.Voice, p.session.Leave(p.client)
	if p.listener != nil {
		p.listener.Leave()
		p.gateway.channels.nudge()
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
