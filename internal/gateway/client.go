package gateway

import (
	"context"
	"sync"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/session"
	"qwenaudio/session/tools"
)

// newClient joins the parts for one client's turns.
func (p *peer) newClient(hello *api.Hello) *session.Client {
	g, w, listener := p.gateway, p.world, p.listener
	send := func(event api.Event) {
		if event.Type == api.VoiceConnection {
			p.link.Store(&voiceLink{event.Provider, event.State})
		}
		// The Node edition's clients would draw an empty message for an answer that only called tools.
		if hello.NodeStyle() && event.Type == api.TranscriptFinal && event.Role == api.Assistant && event.Content == "" {
			return
		}
		p.send(event)
		// With continuous audio, words that were heard are the only sign of the user.
		if listener != nil && event.HandsFree && event.Type == api.TranscriptFinal && event.Role == api.User {
			listener.Present()
		}
	}
	sessionID, clerk := p.sessionID, p.clerk(listener)
	var warnOnce sync.Once
	client := &session.Client{
		Send:       send,
		Voice:      g.conversingVoice(w, sessionID, clerk.Answerable),
		SpareVoice: func() session.Voice { return g.newVoice(w.settings, w.locale) },
		Provider:   w.settings.Provider(),
		Instructions: func() string {
			documents, err := w.documents()
			if err != nil {
				warnOnce.Do(func() { send(api.Event{Type: api.Warning, Message: err.Error()}) })
			}
			return session.Instructions(documents)
		},
		Tools: func(ctx context.Context) tools.Set { return append(g.tools(ctx, w), clerk.Tool()) },
		Summarised: func(summary string) {
			if err := g.memory.noteSummary(w, sessionID, summary); err != nil {
				send(api.Event{Type: api.Warning, Message: "the summary is not in today's note: " + err.Error()})
			}
		},
		Used:        g.recordUsage("voice", w.settings.Provider()),
		Sounded:     g.recordSpeech(w.settings.Provider()),
		Names:       g.likelyNames(w, hello),
		Directory:   w.directory,
		Recognise:   p.recogniser.Recognise,
		SleepAfter:  w.settings.Millis(config.SleepAfter),
		WakePhrases: w.settings.WakePhrases(),
		Silent:      !hello.WantsSpeech(),
		Receipts:    !hello.NoDevice,
		Continuous:  !hello.PushToTalk && (hello.SendsSpeech() || hello.WantsSpeech()),
		Unstored:    !w.settings.On(config.StoreConversations),
	}
	if p.noConsent {
		client.Tools = func(ctx context.Context) tools.Set { return g.tools(ctx, w) }
	}
	if listener != nil {
		client.NextNotice = listener.Next
	}
	return client
}
