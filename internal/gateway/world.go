package gateway

import (
	"cmp"
	"sync"
	"time"
	_ "time/tzdata" // a client's zone must be known even where the system has no tables

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/usage"
	"qwenaudio/memory"
	"qwenaudio/session"
	"qwenaudio/session/tools"
)

// newClient builds the world in which one client's turns run, from its own settings.
func (g *gateway) newClient(hello *api.Hello, settings config.Values, send func(api.Event)) *session.Client {
	locale := cmp.Or(hello.Locale, config.Locale())
	zone, err := time.LoadLocation(cmp.Or(hello.TimeZone, "Local"))
	if err != nil {
		zone = time.Local
	}
	var warnOnce sync.Once
	return &session.Client{
		Send:     send,
		Voice:    g.newVoice(settings, locale),
		Provider: settings.Provider(),
		Instructions: func() string {
			documents, err := memory.Read(memory.PathsOf(settings))
			if err != nil {
				warnOnce.Do(func() { send(api.Event{Type: api.Warning, Message: err.Error()}) })
			}
			return session.Instructions(documents)
		},
		Tools: tools.Set{tools.Clock(zone, locale)},
		Used: func(model string, tokens usage.Tokens) {
			call := usage.Call{At: time.Now().UTC(), Role: "voice", Provider: settings.Provider(), Model: model, Tokens: tokens}
			if err := usage.Record(g.Config.Dirs.Usage(), call); err != nil {
				g.Log.Warn("usage.record_failed", "message", err)
			}
		},
		Directory:  hello.WorkingDirectory,
		Silent:     !hello.WantsSpeech(),
		Receipts:   !hello.NoDevice,
		Continuous: !hello.PushToTalk && hello.SendsSpeech(),
		Unstored:   !settings.On(config.StoreConversations),
	}
}
