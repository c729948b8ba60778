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
	// keptWhileIdle is how much is kept of sound that the voice has not taken for speech.
	keptWhileIdle = 30 * ear.Second
	// receiptGrace is how long an answer is taken to be about to play.
	receiptGrace = ear.Second
)

// A listening is the state of a client whose microphone is always open. Its positions are on its tape.
type listening struct {
	tape ear.Tape
	// claimed is how far the audio has gone to a turn, or been passed over.
	claimed int
	// from and ended frame the last turn's audio, and answered is where its sound began.
	from, ended, answered int
	remark                remark
	ducked                bool
	asleep                bool
	activeAt              time.Time
	stalled               *time.Timer
}

func length(samples int) time.Duration { return audio.Duration(samples, api.InputRate) }

// overhear takes audio that no key marks as a turn.
func (s *Session) overhear(client *Client, pcm []int16) {
	if client.listening == nil {
		l := &listening{activeAt: time.Now()}
		// A microphone that stops sending has fallen silent, or nothing would end its turn.
		l.stalled = time.AfterFunc(length(thinkingPause), func() { s.work.Push(l.fallSilent) })
		client.listening = l
	}
	client.listening.stalled.Reset(length(thinkingPause))
	client.listening.tape.Add(pcm)
}

func (l *listening) fallSilent() { l.tape.Add(make([]int16, thinkingPause)) }

// stopListening answers what was said so far, since the pause that would end it will never come.
func (s *Session) stopListening(client *Client) {
	switch t := s.current; {
	case !t.isFrom(client) || t.audio == nil:
	case t.announced:
		t.commit()
	default:
		s.stopTurn()
	}
	s.deafen(client)
}

func (s *Session) deafen(client *Client) {
	if s.unfinal.isFrom(client) {
		s.finalise()
	}
	if l := client.listening; l != nil {
		l.stalled.Stop()
		l.remark.drop()
		client.duck(false)
		client.listening = nil
	}
}

// relisten ends a turn that is only waiting for speech, so that the next begins with the client's new wishes.
func (s *Session) relisten(client *Client) {
	if t := s.current; t.isFrom(client) && t.handsFree && !t.announced {
		s.stopTurn()
	}
}

// attend runs after every step, and gives a client's audio to whatever is to have it.
func (s *Session) attend(client *Client) {
	l := client.listening
	if l == nil || s.closing {
		return
	}
	s.doze(client)
	s.direct(client)
	_, speaking := l.tape.Next(l.claimed)
	client.duck(speaking && s.playing() && !l.asleep)
}

func (s *Session) direct(client *Client) {
	l := client.listening
	if t := s.current; t.isFrom(client) && t.recording {
		l.feed(t)
		return
	}
	speech, speaking := l.tape.Next(l.claimed)
	if t := s.unfinal; t.isFrom(client) {
		resumed := l.tape.End()
		if speaking {
			resumed = speech.From
		}
		if !t.asked && s.current != t || resumed-l.tape.LastWord(l.from, l.claimed) >= thinkingPause {
			s.finalise()
			s.Nudge() // news comes before listening again
			return
		}
	}
	switch {
	case s.free(l) && !l.asleep && !l.remark.heeded:
		s.listenFrom(client, l.claimed)
	case speaking:
		s.weigh(client, speech)
	case s.unfinal.isFrom(client): // its audio may be needed again
	default:
		if l.asleep || s.current != nil || s.playing() {
			l.claimed = max(l.claimed, l.tape.End()-ear.Lead)
		}
		l.tape.Forget(l.claimed - ear.Lead)
	}
}

func (s *Session) playing() bool { return s.sounding != nil && s.sounding.playing }

// free reports that no answer is being made or played. Some clients never say that one has begun to.
func (s *Session) free(l *listening) bool {
	if s.sounding == nil || s.current != nil || s.playing() {
		l.answered = l.tape.End()
	}
	return s.current == nil && s.unfinal == nil && (s.sounding == nil || l.tape.End()-l.answered > receiptGrace)
}

// feed gives a turn the audio that is new to it.
func (l *listening) feed(t *turn) {
	if pcm := l.tape.Audio(l.claimed, l.tape.End()); len(pcm) > 0 {
		t.record(pcm)
	}
	l.claimed, l.ended = l.tape.End(), l.tape.End()
	if !t.announced {
		speech, heard := l.tape.Next(max(l.from, l.claimed-keptWhileIdle))
		if !heard {
			speech.From = l.claimed - ear.Second
		}
		l.tape.Forget(speech.From - ear.Second)
	}
}

// listenFrom begins a turn with the audio from a position on.
func (s *Session) listenFrom(client *Client, position int) {
	l := client.listening
	l.remark.drop()
	l.from = l.tape.End() - len(l.tape.Audio(position, l.tape.End()))
	l.claimed = l.from
	t := s.newTurn(client, api.Event{Silent: client.quiet}, client.staged)
	if speech, ok := l.tape.Next(l.from); ok {
		t.began = t.began.Add(-length(l.tape.End() - speech.From))
	}
	t.handsFree, t.final = true, make(chan struct{})
	s.listen(t, length(thinkingPause))
	s.unfinal = t
	l.feed(t)
}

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

// reopen withdraws the last turn, and begins one with all of its speech and what has followed.
func (s *Session) reopen(client *Client, resumed ear.Span) {
	t, l := s.unfinal, client.listening
	s.unfinal, t.reopened, client.staged = nil, true, t.attachments
	if s.current != t {
		s.show(t, api.Event{Type: api.TranscriptDiscard, Role: api.User, TurnID: t.id, Reason: api.Reopened})
	}
	s.makeWay()
	s.past.withdraw(t.id)
	l.shortenPause(resumed)
	s.listenFrom(client, l.from)
	s.current.began = t.began
	s.announce(s.current)
}

// shortenPause keeps the pause that ended the last turn from ending the next. No voice ends one in under 500 ms.
func (l *listening) shortenPause(resumed ear.Span) {
	if lastWord := l.tape.LastWord(l.from, l.ended); lastWord < l.ended {
		l.tape.Splice(lastWord+50*ear.Millisecond, resumed.From-ear.Lead)
	} else { // the gate took noise for speech, and only the voice knows of the pause
		l.tape.Splice(l.ended-2*ear.Pause, l.ended-ear.Pause)
	}
}

// duck has the client turn its speaker down, or up again.
func (c *Client) duck(on bool) {
	switch l := c.listening; {
	case on && !l.ducked:
		c.Send(api.Event{Type: api.PlaybackDuck})
	case l.ducked && !on:
		c.Send(api.Event{Type: api.PlaybackResume})
	}
	c.listening.ducked = on
}

// userSpeaking reports hands-free speech that is not yet a turn, or a turn that may yet go on.
func (s *Session) userSpeaking() bool {
	if t := s.unfinal; t != nil && t.announced {
		return true
	}
	for _, client := range s.clients {
		if l := client.listening; l != nil && !l.asleep {
			if _, now := l.tape.Next(l.tape.End() - ear.Pause); now || l.remark.heeded {
				return true
			}
		}
	}
	return false
}
