package gateway

import (
	"sync"
	"time"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/channel"
	"qwenaudio/internal/channel/matrix"
	"qwenaudio/session"
)

// A channelFeature reaches the user away from the desk, by the gateway's own settings.
type channelFeature struct {
	g       *gateway
	courier *channel.Courier // nil with nowhere to send news
	outlets []channel.Outlet
	bridge  *channel.Bridge
	// unusable is why a channel that is set up has no bridge.
	unusable error
	workers  sync.WaitGroup
}

func (g *gateway) openChannels() *channelFeature {
	f, w := &channelFeature{g: g}, g.ownWorld()
	if matrix.Wanted(w.settings) {
		if f.bridge, f.unusable = f.openMatrix(w); f.unusable == nil {
			f.outlets = append(f.outlets, f.bridge)
		} else {
			g.Log.Warn("channel.failed", "channel", matrix.Name, "message", f.unusable)
		}
	}
	if command := w.settings.Get(config.NotifyCommand); command != "" {
		f.outlets = append(f.outlets, &channel.Hook{
			Over: g.life.over, Command: command, Environment: w.environment, Limit: channel.HookLimit, Since: g.startedAt,
			Stay: g.life.admitTasks, Leave: g.life.dismissTasks, Log: g.Log,
		})
	}
	if len(f.outlets) > 0 {
		f.courier = channel.NewCourier(channel.Desk{
			Unread: g.tasks.manager.Unread, Pending: g.desk.Pending, Find: g.tasks.find, Locale: w.locale,
			WatchedFor: func() time.Duration { return g.announcer.WatchedFor() },
		})
	}
	return f
}

func (f *channelFeature) openMatrix(w world) (*channel.Bridge, error) {
	g := f.g
	client, err := matrix.New(w.settings)
	if err != nil {
		return nil, err
	}
	return channel.NewBridge(matrix.Name, client.Account(), g.Config.Dirs.Channel(matrix.Name), client, channel.Host{
		Join: g.joinChat, Settle: g.desk.Settle, MarkRead: g.tasks.markRead, Rerouted: f.nudge, Locale: w.locale, Log: g.Log,
		Stay: g.life.admit, Leave: g.life.dismiss, Hold: func(held bool) { g.life.hold(matrix.Name, held) },
		Stored: func(id string) ([]session.Exchange, bool) {
			stored, err := session.ReadStored(g.Config.Dirs.Conversations(), id)
			return stored.Exchanges, err == nil && w.settings.On(config.StoreConversations)
		},
	})
}

// start needs every other part of the gateway.
func (f *channelFeature) start() {
	if f.bridge != nil {
		f.workers.Go(func() { f.bridge.Run(f.g.life.over) })
	}
	if f.courier != nil {
		f.workers.Go(func() { f.courier.Run(f.g.life.over, f.outlets) })
	}
}

func (f *channelFeature) observe(event api.Event) {
	if f.courier != nil {
		f.courier.Observe(event)
	}
}

// nudge says that a screen has closed, or that news has somewhere new to go.
func (f *channelFeature) nudge() {
	if f.courier != nil {
		f.courier.Nudge()
	}
}

func (f *channelFeature) health() []api.Channel {
	switch {
	case f.bridge != nil:
		return []api.Channel{f.bridge.Health()}
	case f.unusable != nil:
		return []api.Channel{{Name: matrix.Name, State: api.Unavailable, Problem: f.unusable.Error()}}
	}
	return nil
}

func (f *channelFeature) close() { f.workers.Wait() }

// A chatPeer is a room's client in its conversation.
type chatPeer struct{ *peer }

func (g *gateway) joinChat(id string, send func(api.Event)) (channel.Conversation, error) {
	p, err := g.newPeer(id, false, send)
	if err != nil {
		return nil, err
	}
	p.noConsent = true
	p.connect(&api.Hello{TextOnly: true, NoDevice: true})
	return chatPeer{p}, nil
}

func (p chatPeer) Handle(event api.Event) { p.handle(event) }
func (p chatPeer) Close()                 { p.close() }
