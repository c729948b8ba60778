package session

import (
	"time"

	"qwenaudio/internal/api"
)

// stopSound tells the client to drop the speech that it has queued. Its receipt
// would come too late for the next turn, so the clock says how much was heard.
func (s *Session) stopSound() {
	t := s.sounding
	if t == nil {
		return
	}
	s.sounding, s.silenced, t.unplayed = nil, t, !t.playing
	if t.playing {
		s.silenced = nil
		s.cutAt(t, 0)
	}
	t.client.Send(api.Event{Type: api.PlaybackClear, Reason: api.UserInterruption, TurnID: t.id})
}

// receiptLimit is how long past its sound's length an answer may lack a receipt, and hold back the news.
const receiptLimit = 30 * time.Second

// awaitReceipt stops waiting, in time, for a client that sends none.
func (s *Session) awaitReceipt(t *turn) {
	t.receiptDue = time.AfterFunc(receiptLimit+time.Duration(t.spoken)*time.Second/api.OutputRate, func() {
		s.work.Push(func() {
			if s.sounding == t {
				s.sounding, t.unplayed = nil, !t.playing
			}
		})
	})
}

// takeReceipt follows the client's speaker. Speech is sent faster than it
// plays, so only the client knows when an answer is over, or how much was heard.
func (s *Session) takeReceipt(client *Client, receipt api.Event) {
	for _, t := range []*turn{s.sounding, s.silenced} {
		if !t.isFrom(client) || receipt.ResponseID != t.responseID() {
			continue
		}
		if receipt.Type == api.PlaybackCancelled {
			s.cutAt(t, receipt.PlayedMs)
			s.hush()
		}
		if t.playing = receipt.Type == api.PlaybackStarted; t.playing {
			t.playedFrom = time.Now()
		} else if t == s.sounding {
			s.sounding = nil
		}
		if !t.playing && t.receiptDue != nil {
			t.receiptDue.Stop()
		}
		return
	}
}

// cutAt notes how much of an answer was heard: playedMs if the client told, else by the clock.
func (s *Session) cutAt(t *turn, playedMs int) {
	if playedMs <= 0 && t.playing {
		playedMs = int(time.Since(t.playedFrom).Milliseconds())
	}
	t.heardMs = max(playedMs, 0)
	s.remember(t, record{Kind: answerCut, HeardMs: t.heardMs})
}
