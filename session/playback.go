package session

import "qwenaudio/internal/api"

// stopSound tells the client to drop the speech that it has queued.
func (s *Session) stopSound(reason string) {
	if t := s.sounding; t != nil {
		s.sounding, s.silenced = nil, t
		t.client.Send(api.Event{Type: api.PlaybackClear, Reason: reason, TurnID: t.id})
	}
}

// takeReceipt follows the client's speaker. Speech is sent faster than it
// plays, so only the client knows when an answer is over, or how much was heard.
func (s *Session) takeReceipt(client *Client, receipt api.Event) {
	for _, t := range []*turn{s.sounding, s.silenced} {
		if !t.isFrom(client) || receipt.ResponseID != t.responseID() {
			continue
		}
		t.playing = receipt.Type == api.PlaybackStarted
		if receipt.Type == api.PlaybackCancelled {
			t.heardMs = max(receipt.PlayedMs, 0)
			s.remember(t, record{Kind: answerCut, HeardMs: t.heardMs})
		}
		if !t.playing && t == s.sounding {
			s.sounding = nil
		}
		return
	}
}
