package session

import (
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/session/ear"
)

const (
	// keptWhileIdle is how much is kept of sound that the voice has not taken for speech.
	keptWhileIdle = 30 * ear.Second
	// keptBehind is how much is kept of sound that was passed over, in case it opened a sentence.
	keptBehind = 3 * ear.Second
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

// fallSilent adds more than the pause, as a word that was cut off is judged to end a little later.
func (l *listening) fallSilent() { l.tape.Add(make([]int16, thinkingPause+ear.Pause)) }

// stopListening answers what was said so far, since the pause that would end it will never come.
func (s *Session) stopListening(client *Client) {
	switch t := s.current; {
	case !t.isFrom(client) || !t.handsFree:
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
		l := client.listening
		l.claimed = max(l.from, l.claimed-ear.Second) // the voice may not have noticed a first word yet
		l.ended = l.claimed
	}
}

// attend runs after every step, and gives a client's audio to whatever is to have it.
func (s *Session) attend(client *Client) {
	l := client.listening
	if l == nil || s.closing {
		return
	}
	if s.drowsy(client) {
		s.sleep(client)
		return
	}
	if s.playing() { // later than receiptGrace allowed for
		s.relisten(client)
	}
	s.direct(client)
	_, speaking := l.tape.Next(l.claimed)
	client.duck(speaking && s.playing() && !client.asleep)
}

func (s *Session) direct(client *Client) {
	l, t := client.listening, s.current
	switch {
	case t.isFrom(client) && t.recording:
		l.feed(t)
		return
	case t.isFrom(client) && t.audio != nil && !t.handsFree && !t.asked && !t.heard:
		return // an interruption would lose the words of a recording
	case !s.unfinal.isFrom(client):
		l.tape.Forget(l.claimed - keptBehind)
	case !s.unfinal.asked && t != s.unfinal || !l.mayGoOn():
		s.finalise()
		s.Nudge() // news comes before listening again
		return
	}
	switch speech, speaking := l.tape.Next(l.claimed); {
	case s.free(l) && !client.asleep && !l.remark.heeded:
		s.listenFrom(client, l.claimed, 0)
	case speaking:
		s.weigh(client, speech)
	case !s.unfinal.isFrom(client):
		l.claimed = max(l.claimed, l.tape.End()-ear.Lead)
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
	// A voice that took none of it for speech would wait for ever.
	if t.announced && !t.speechBegan && time.Since(t.released) >= length(thinkingPause) && !l.mayGoOn() {
		t.commit()
	}
}

// listenFrom begins a turn with the audio from a position on.
func (s *Session) listenFrom(client *Client, position, reopenings int) {
	l := client.listening
	l.remark.drop()
	l.from = l.tape.End() - len(l.tape.Audio(position, l.tape.End()))
	l.claimed = l.from
	t := s.newTurn(client, api.Event{Silent: client.quiet}, client.staged)
	if speech, ok := l.tape.Next(l.from); ok {
		t.began = t.began.Add(-length(l.tape.End() - speech.From))
	}
	t.handsFree, t.final, t.reopenings = true, make(chan struct{}), reopenings
	s.listen(t, length(thinkingPause))
	s.unfinal = t
	l.feed(t)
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
		if l := client.listening; l != nil && !client.asleep {
			if _, now := l.tape.Next(l.tape.End() - ear.Pause); now || l.remark.heeded {
				return true
			}
		}
	}
	return false
}
