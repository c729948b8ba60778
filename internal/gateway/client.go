package gateway

import (
	"context"
	"sync"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/memory"
	"qwenaudio/session"
	"qwenaudio/session/tools"
)

// newClient joins the parts for one client's turns.
func (p *peer) newClient(hello *api.Hello) *session.Client {
	g, w, send := p.gateway, p.world, p.conn.Send
	var warnOnce sync.Once
	return &session.Client{
		Send:     send,
		Voice:    g.newVoice(w.settings, w.locale),
		Provider: w.settings.Provider(),
		Instructions: func() string {
			documents, err := memory.Read(memory.PathsOf(w.settings))
			if err != nil {
				warnOnce.Do(func() { send(api.Event{Type: api.Warning, Message: err.Error()}) })
			}
			return session.Instructions(documents)
		},
		Tools:      func(ctx context.Context) tools.Set { return g.tools(ctx, w) },
		Used:       g.recordUsage("voice", w.settings.Provider()),
		Directory:  hello.WorkingDirectory,
		Silent:     !hello.WantsSpeech(),
		Receipts:   !hello.NoDevice,
		Continuous: !hello.PushToTalk && hello.SendsSpeech(),
		Unstored:   !w.settings.On(config.StoreConversations),
	}
}
