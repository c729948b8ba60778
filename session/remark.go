package session

import (
	"context"
	"time"

	"qwenaudio/internal/speech/vad"
	"qwenaudio/session/ear"
)

const (
	// Speech that goes on is listened to at this length, and again after each such stretch.
	remarkStep = 800 * ear.Millisecond
	// longestRemark is the most that the recogniser is given, and longer than any wake phrase.
	longestRemark = 3 * remarkStep
	// Sound that has meant nothing for so long is passed over, though it goes on.
	longestDoubt = 10 * ear.Second
	// breath is the longest pause between the words that open a sentence, as in "Okay, stop" or "Hey, Qwen".
	breath = 600 * ear.Millisecond
	// closingHush is the silence that an answer ends with. Speech that begins in it follows the answer.
	closingHush = 300 * ear.Millisecond

	// recogniseLimit is how long a remark waits for its words, before it is judged by its sound.
	// That cannot tell echo from the user, so it allows for a busy machine. The answer is turned down meanwhile.
	recogniseLimit = 5 * time.Second
	wakeLimit      = 10 * time.Second
)

// A remark is speech over an answer, or to a sleeping client, that may or may not be meant as a turn.
type remark struct {
	heeded bool  // there is one
	across *turn // the answer that it began well within, if any
	heard  int   // how far it has been listened to
	cancel context.CancelFunc
}

func (r *remark) drop() {
	if r.cancel != nil {
		r.cancel()
	}
	*r = remark{}
}

// weigh has the remark listened to, once there is enough that is new.
func (s *Session) weigh(client *Client, speech ear.Span) {
	l := client.listening
	r, over := &l.remark, l.tape.Over(speech)
	if r.heeded = true; s.playing() && l.tape.End()-speech.From > closingHush {
		r.across = s.sounding
	}
	switch {
	case r.cancel != nil:
	case r.heard > 0 && speech.To-speech.From >= longestDoubt:
		l.passOver(speech)
	case client.asleep:
		s.awaitPhrase(client, speech)
	case !s.answering(r):
		s.takeUp(client, speech)
	case over || speech.To-max(r.heard, speech.From) >= remarkStep:
		pcm := l.tape.Audio(max(speech.From, speech.To-longestRemark)-ear.Lead, speech.To+ear.Pause)
		r.heard = speech.To
		s.recognise(client, pcm, func(words string, err error) {
			if err == nil && s.addressed(r, words, over) || err != nil && (!over || !vad.Hummed(pcm)) {
				s.takeUp(client, speech)
			} else if over {
				l.passOver(speech)
			}
		})
	}
}

// answering reports that there is something for the remark to nod at.
func (s *Session) answering(r *remark) bool {
	return s.current != nil && !s.current.waitsForUser() || s.playing() || r.across != nil
}

// addressed reports whether the words of a remark make it a turn.
func (s *Session) addressed(r *remark, words string, over bool) bool {
	if !over {
		words = ear.Whole(words)
	}
	ours := r.across != nil && ear.Echoes(words, s.past.answerOf(r.across.id))
	return words != "" && !ours && (!s.answering(r) || !ear.Nod(words))
}

// awaitPhrase listens once to the opening of speech, since a television would keep the recogniser busy.
func (s *Session) awaitPhrase(client *Client, speech ear.Span) {
	l := client.listening
	switch end := l.tape.End(); {
	case l.remark.heard > 0 || len(client.WakePhrases) == 0:
		if l.remark.heard = end; l.tape.Over(speech) {
			l.passOver(speech)
		}
	case end-speech.From >= longestRemark || end-l.tape.LastWord(speech.From, end) >= breath:
		l.remark.heard = end
		s.recognise(client, l.tape.Audio(max(l.claimed, speech.From-ear.Lead), speech.From+longestRemark), func(words string, _ error) {
			if _, woke := ear.AfterWake(client.WakePhrases, words); woke {
				client.wake()
				l.ended = l.claimed // nothing before the phrase is part of the turn
				s.takeUp(client, speech)
			}
		})
	}
}

// recognise calls then on the session's goroutine, unless the remark has been dropped.
func (s *Session) recognise(client *Client, pcm []int16, then func(words string, err error)) {
	r, limit, likely := &client.listening.remark, recogniseLimit, []string(nil)
	if client.asleep {
		limit, likely = wakeLimit, client.WakePhrases
	}
	ctx, cancel := context.WithCancel(client.joined)
	r.cancel = cancel
	go func() {
		hurried, stop := context.WithTimeout(ctx, limit)
		defer stop()
		words, err := client.Recognise(hurried, pcm, likely)
		s.work.Push(func() {
			if ctx.Err() == nil {
				cancel()
				r.cancel = nil
				then(words, err)
			}
		})
	}()
}

func (l *listening) passOver(speech ear.Span) {
	if l.claimed = max(l.claimed, speech.To); l.remark.across == nil {
		l.ended = l.claimed // "um" keeps a turn open, but a nod at its answer does not
	}
	l.remark.drop()
}

// takeUp makes a turn of the remark, with any words that led up to it.
func (s *Session) takeUp(client *Client, speech ear.Span) {
	if s.unfinal.isFrom(client) && s.unfinal.reopenings < mostReopenings {
		s.reopen(client)
		return
	}
	l := client.listening
	if t := l.remark.across; t != nil && s.sounding != t { // it has ended since, but was spoken over
		s.cutAt(t, int((time.Since(t.playedFrom) - length(l.tape.End()-speech.From)).Milliseconds()))
	}
	s.makeWay()
	s.listenFrom(client, max(l.ended, l.tape.Opening(speech.From, breath)-ear.Lead), 0)
	s.announce(s.current)
}
