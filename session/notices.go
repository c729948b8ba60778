package session

import (
	"time"

	"qwenaudio/internal/api"
)

// afterInterruption is the quiet that is left for whatever the user stopped the speech to do.
const afterInterruption = 1500 * time.Millisecond

// A Notice is a turn that the program begins, at a pause.
type Notice struct {
	Origin  string
	TaskIDs []string
	// Context is what the model is told. It may hold outside text.
	Context string
	// Say is what the user is to hear. If it is empty, the model words that.
	Say    string
	Silent bool
	// Entire means that it has not reached the user unless all of it was heard.
	Entire bool
	// Ended, if set, is told how it went, on the session's goroutine.
	Ended func(Delivery)

	sources []api.Citation
}

// A Delivery says whether a Notice reached the user.
type Delivery int

// Only the first means that it did.
const (
	Delivered Delivery = iota
	// Crowded means that another turn took its place before half of it was heard.
	Crowded
	// Stopped means that the user stopped it, or that the voice failed.
	Stopped
)

// Nudge has the session ask its clients for a Notice, now or at the next pause.
func (s *Session) Nudge() { s.work.Push(func() {}) }

// Retract stops a Notice that has lost its point, if it is being given.
func (s *Session) Retract(notice *Notice) {
	s.work.Push(func() {
		if t := s.noticed; t != nil && t.notice == notice {
			if s.current == t {
				s.park()
			}
			if s.sounding == t {
				s.stopSound()
			}
		}
	})
}

func (s *Session) hush() {
	s.hushedUntil = time.Now().Add(afterInterruption)
	time.AfterFunc(afterInterruption, s.Nudge)
}

// giveNotice runs after every step, so that no pause is missed.
func (s *Session) giveNotice() {
	if s.current != nil && s.current.announced && s.current != s.noticed {
		s.hushedUntil = time.Time{} // this is what it was for
	}
	if time.Now().Before(s.hushedUntil) && !s.closing {
		return
	}
	if t := s.noticed; t != nil && s.current != t && s.sounding != t {
		s.noticed = nil
		if t.notice.Ended != nil {
			t.notice.Ended(s.delivery(t))
		}
	}
	// A turn that waits for approval makes way for the question. Its call waits on.
	parked := s.current != nil && s.current.waitsForUser() && !s.current.silent && s.current.client.Receipts
	if s.closing || s.userSpeaking() || s.sounding != nil || s.current != nil && s.current.announced && !parked {
		return
	}
	for _, client := range s.clients {
		var notice *Notice
		switch {
		case client.summarising != nil && client.summarising.purpose != forRoom:
		case len(client.outcomes) > 0 && !parked:
			notice = outcomeNotice(client.outcomes)
			notice.Silent, client.outcomes = client.outcomes[0].turn.silent, nil
		case client.NextNotice != nil && client.greeted && !client.unavailable:
			notice = client.NextNotice(parked)
		}
		if notice != nil {
			s.park()
			s.startNotice(client, notice)
			return
		}
	}
}

// park ends a turn that has nothing to do for now, without calling it interrupted.
func (s *Session) park() {
	if t := s.current; t != nil {
		if t.asked {
			s.remember(t, record{Kind: answerDone})
		}
		s.end(t, api.Cancelled)
	}
	s.finalise()
}

func (s *Session) startNotice(client *Client, notice *Notice) {
	t := s.newTurn(client, api.Event{Silent: notice.Silent}, nil)
	t.notice, t.readOutside, t.heard, t.asked, s.noticed = notice, true, true, true, t
	close(t.worded)
	exchange := Exchange{Origin: notice.Origin, User: notice.Context}
	s.run(t, Turn{Text: exchange.Question(), Say: notice.Say, Notice: true})
	s.announce(t)
	s.remember(t, record{Kind: programSaid, Origin: notice.Origin, Text: notice.Context, Sources: notice.sources})
	for _, source := range notice.sources {
		s.toolView(t).Sources.Cite(source)
	}
}

// delivery judges a notice whose turn and sound are over.
func (s *Session) delivery(t *turn) Delivery {
	exchange := s.past.find(t.id)
	switch {
	case exchange.Whole && !t.unplayed && (!exchange.Interrupted || !t.notice.Entire && 2*exchange.HeardMs >= exchange.SoundMs):
		return Delivered
	case s.current != nil && s.current.announced:
		return Crowded
	}
	return Stopped
}
