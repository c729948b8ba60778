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
	// recogniseLimit is how long a remark waits for its words, before it is judged by its sound.
	recogniseLimit = 2 * time.Second
	wakeLimit      = 10 * time.Second
)

// A remark is speech over an answer, or to a sleeping client, that may or may not be meant as a turn.
type remark struct {
	heeded bool  // there is one
	across *turn // the answer that was playing meanwhile, if any
	heard  int   // how far it has been listened to
	cancel context.CancelFunc
}

func (r *remark) drop() {
	if r.cancel != nil {
		r.cancel()
	}
	*r = remark{}
}

// A meaning is what a remark turned out to be.
type meaning int

const (
	unclear meaning = iota // so far
	nothing
	aTurn
)

// weigh has the remark listened to, once there is enough that is new.
func (s *Session) weigh(client *Client, speech ear.Span) {
	l := client.listening
	r, over := &l.remark, l.tape.Over(speech)
	if r.heeded = true; s.playing() {
		r.across = s.sounding
	}
	switch {
	case r.cancel != nil:
	case l.asleep && r.heard-speech.From >= longestRemark: // it did not open with the phrase
		if over {
			s.conclude(client, speech, nothing)
		}
	case !l.asleep && !s.answering() && r.across == nil:
		s.conclude(client, speech, aTurn)
	case over || speech.To-max(r.heard, speech.From) >= remarkStep:
		s.recognise(client, speech, over)
	}
}

// answering reports that there is something to nod at.
func (s *Session) answering() bool {
	return s.current != nil && !s.current.waitsForUser() || s.playing()
}

func (s *Session) recognise(client *Client, speech ear.Span, over bool) {
	l := client.listening
	from, to, limit := max(speech.From, speech.To-longestRemark), speech.To, recogniseLimit
	var likely []string
	if l.asleep {
		from, to, limit, likely = speech.From, min(to, speech.From+longestRemark), wakeLimit, client.WakePhrases
	}
	pcm := l.tape.Audio(from-ear.Lead, to+ear.Pause)
	ctx, cancel := context.WithCancel(client.joined)
	l.remark.heard, l.remark.cancel = speech.To, cancel
	go func() {
		hurried, stop := context.WithTimeout(ctx, limit)
		defer stop()
		words, err := client.Recognise(hurried, pcm, likely)
		s.work.Push(func() {
			if ctx.Err() != nil { // the remark was dropped
				return
			}
			cancel()
			l.remark.cancel = nil
			meant := s.understand(client, words, over)
			if err != nil && !l.asleep && (!over || !vad.Hummed(pcm)) {
				meant = aTurn
			}
			s.conclude(client, speech, meant)
		})
	}()
}

func (s *Session) understand(client *Client, words string, over bool) meaning {
	var meant bool
	if l := client.listening; l.asleep {
		_, meant = ear.AfterWake(client.WakePhrases, words)
	} else {
		if !over {
			words = ear.Whole(words)
		}
		ours := l.remark.across != nil && ear.Echoes(words, s.past.answerOf(l.remark.across.id))
		meant = words != "" && !ours && (!s.answering() || !ear.Nod(words))
	}
	switch {
	case meant:
		return aTurn
	case over:
		return nothing
	}
	return unclear
}

func (s *Session) conclude(client *Client, speech ear.Span, meant meaning) {
	switch l := client.listening; {
	case meant == unclear:
	case meant == nothing:
		l.remark.drop()
		l.claimed = max(l.claimed, speech.To)
	case s.unfinal.isFrom(client):
		s.reopen(client, speech)
	default:
		client.wake()
		s.makeWay()
		s.listenFrom(client, max(l.claimed, speech.From-ear.Lead))
		s.announce(s.current)
	}
}
