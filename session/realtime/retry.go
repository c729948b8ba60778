package realtime

import (
	"context"
	"errors"
	"fmt"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/session"
)

const (
	maxFailures = 6
	// maxAsks bounds the tries that get as far as asking for an answer, since each may be paid for.
	maxAsks    = 3
	firstPause = 100 * time.Millisecond
	maxPause   = 3 * time.Second
	// retryFor ends the tries sooner if they are slow, and later if the service is only busy.
	retryFor = 10 * time.Second
	// A link that took audio for so long was a good one, whatever ended it.
	steadyAfter = 30 * time.Second
	// A busy service is waited for so long before the user is told.
	busyGrace = time.Second
)

// A streak is the failures since a turn last had a good link.
type streak struct {
	began                      time.Time
	failures, rejections, asks int
}

// failOnce spares a script's one turn from meeting again the failure that its Ready has just met, and the reverse.
func (t *turn) failOnce(ready bool, job func() error) error {
	last := t.voice.last
	t.voice.last.err = nil
	if _, lasting := errors.AsType[*session.CodedError](last.err); lasting && t.Scripted && last.ready != ready {
		return last.err
	}
	t.voice.last.ready, t.voice.last.err = ready, job()
	return t.voice.last.err
}

// persist calls try until it works, or until there is something to tell the user.
func (t *turn) persist(ctx context.Context, try func(context.Context) error) error {
	v := t.voice
	var run streak
	for ctx.Err() == nil {
		began := time.Now()
		err := try(ctx)
		if err == nil {
			return nil
		}
		if ctx.Err() != nil || errors.Is(err, session.ErrNoSpeech) {
			t.windUp()
			return err
		}
		v.log.Info("realtime.fault", "provider", v.service.Provider, "turnId", t.ID, "message", session.Headline(err))
		if t.recording.open() && time.Since(began) > steadyAfter && v.link != nil {
			run = streak{}
		}
		v.hangUp()
		if final := t.judge(err, &run); final != nil {
			return final
		}
		t.pause(ctx, kindOf(err), run)
	}
	return ctx.Err()
}

func (t *turn) midAnswer() bool { return t.shownEarlier || t.reply != nil && t.reply.shown }

// judge returns the error that ends the turn, or nil to try again on a new link.
func (t *turn) judge(err error, run *streak) error {
	s, kind := t.voice.service, kindOf(err)
	switch {
	case kind.lasting():
		return s.explain(err)
	case t.midAnswer():
		return &session.CodedError{Code: api.AnswerDropped, Err: fmt.Errorf("the answer from %s broke off (%w)", s.Label, err)}
	case kind == unasked && s.Omni && t.Audio == nil && !t.voice.refusesText:
		t.voice.refusesText = true // it took the text, but will not answer it
		return nil
	case kind == adapted:
		return nil
	case t.sentImages && (kind == rejected || run.failures > 0):
		t.images, t.sentImages = nil, false // they may be the cause, and the turn matters more
		return nil
	}
	if run.failures++; run.failures == 1 {
		run.began = time.Now()
	}
	if kind == rejected || kind == unasked {
		run.rejections++
	}
	if t.stage == answering {
		run.asks++
	}
	spent := time.Since(run.began) > retryFor || kind != busy && run.failures >= maxFailures
	// Giving up on someone who is still speaking would lose the rest of what they say.
	if run.rejections > 1 || run.asks >= maxAsks || spent && !t.keyHeld() {
		return s.explain(err)
	}
	return nil
}

func (t *turn) keyHeld() bool { return t.EndAfter == 0 && t.recording.open() }

// pause backs off, unless this is the first failure: that is most often a link that had gone idle.
func (t *turn) pause(ctx context.Context, kind faultKind, run streak) {
	if run.failures < 2 || kind == adapted {
		return
	}
	if t.Reporter != nil && !t.waiting && (kind != busy || time.Since(run.began) > busyGrace) {
		t.waiting = true
		t.Reconnecting(true)
	}
	over := time.After(min(firstPause<<min(run.failures-2, 8), maxPause))
	for {
		select {
		case pcm, open := <-t.recording.source:
			if t.recording.take(pcm, open); !open {
				return
			}
		case <-over:
			return
		case <-ctx.Done():
			return
		}
	}
}
