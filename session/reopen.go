package session

import (
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/session/ear"
)

const (
	// thinkingPause is 2 s, and the time that it takes to notice speech. Until it has passed, a turn can be reopened.
	thinkingPause = 2300 * ear.Millisecond
	// mostReopenings bounds how often the same speech is heard, and paid for. The last waits out every pause.
	mostReopenings = 2
)

// endedAfter notes how much of its audio a turn's voice took. The rest is still to be heard.
func (l *listening) endedAfter(heard time.Duration) {
	if l == nil {
		return
	}
	if heard > 0 {
		l.ended = min(l.ended, l.from+audio.Count(heard, api.InputRate))
	}
	// A word may have begun too late for the voice to notice.
	if speech, ok := l.tape.Next(l.ended - ear.Lead); ok && speech.From > l.ended-ear.Lead {
		l.ended = min(l.ended, speech.From)
	}
	l.claimed = l.ended
}

// finalise closes the last turn to more speech: it is stored, and its tools may run.
func (s *Session) finalise() {
	t := s.unfinal
	if t == nil {
		return
	}
	s.unfinal = nil
	close(t.final)
	for _, change := range t.unstored {
		s.store(t, change)
	}
	t.unstored = nil
}

// mayGoOn reports whether speech has resumed in time to be part of the last turn, or still could.
func (l *listening) mayGoOn() bool {
	resumed := l.tape.End()
	if speech, ok := l.tape.Next(l.claimed); ok {
		resumed = speech.From
	}
	return resumed-l.tape.LastWord(l.from, l.ended) < thinkingPause
}

// reopen withdraws the last turn, and begins one with all of its speech and what has followed.
func (s *Session) reopen(client *Client) {
	t, l := s.unfinal, client.listening
	s.unfinal, t.reopened, client.staged = nil, true, t.attachments
	if s.current != t {
		s.show(t, api.Event{Type: api.TranscriptDiscard, Role: api.User, TurnID: t.id, Reason: api.Reopened})
	}
	s.makeWay()
	s.past.withdraw(t.id)
	l.tape.ShortenPauses(l.from, thinkingPause) // or one of them would end this turn too
	s.listenFrom(client, l.from, t.reopenings+1)
	s.current.began = t.began
	s.announce(s.current)
}
