package gateway

import (
	"math"

	"qwenaudio/config"
	"qwenaudio/session/news"
)

func (g *gateway) newAnnouncer() *news.Announcer {
	return news.NewAnnouncer(news.Source{Unread: g.tasks.manager.Unread, MarkRead: g.tasks.markRead, Pending: g.desk.Pending})
}

// listen makes the peer one whom news is told to.
func (p *peer) listen() *news.Listener {
	floor, contender, settings := &p.gateway.floor, p.contender, p.world.settings
	awayAfter := settings.Millis(config.AwayAfter)
	if p.hello.NodeStyle() {
		awayAfter = math.MaxInt64 // it reports no key presses, and shows no notifications
	}
	return p.gateway.announcer.Join(news.Seat{
		Conversation: p.session, Send: p.send, Locale: p.world.locale, Zone: p.world.zone, Answerable: p.answerable(),
		HasVoice:     func() bool { return contender != nil && floor.heldBy(contender) },
		TakeVoice:    func() bool { return contender != nil && floor.claim(contender, false) },
		AwayAfter:    awayAfter,
		Delay:        max(settings.Millis(config.AnnouncementBatch), settings.Millis(config.AnnouncementQuiet)),
		ContextRunes: settings.Int(config.ResultContext),
	})
}
