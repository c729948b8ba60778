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
	firstPause  = 100 * time.Millisecond
	maxPause    = 3 * time.Second
	// retryFor ends the tries sooner if they are slow, and later if the service is only busy.
	retryFor = 10 * time.Second
	// A link that took audio for so long was a good one, whatever ended it.
	steadyAfter = 30 * time.Second
	// A busy service is waited for so long before the user is told.
	busyGrace = time.Second
)

// A streak is the failures since a turn last had a good link.
type streak struct {
	began                time.Time
	failures, rejections int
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
		v.log.Info("realtime.fault", "provider", v.service.Provider, "turnId", t.ID, "message", err)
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

func (t *turn) midAnswer() bool { return t.reply != nil && t.reply.shown }

// judge returns the error that ends the turn, or nil to try again on a new link.
func (t *turn) judge(err error, run *streak) error {
	s, kind := t.voice.service, kindOf(err)
	switch {
	case kind == filtered:
		t.withhold()
		return s.explain(err)
	case kind.lasting():
		return s.explain(err)
	case t.midAnswer():
		return &session.CodedError{Code: api.AnswerDropped, Err: fmt.Errorf("the answer from %s broke off (%w)", s.Label, err)}
	case kind == adapted:
		return nil
	case t.sentImages && (kind == rejected || run.failures > 0):
		t.images, t.sentImages = nil, false // they may be the cause, and the turn matters more
		return nil
	}
	if run.failures++; run.failures == 1 {
		run.began = time.Now()
	}
	if kind == rejected {
		run.rejections++
	}
	spent := time.Since(run.began) > retryFor || kind != busy && run.failures >= maxFailures
	// Giving up on someone who is still speaking would lose the rest of what they say.
	if run.rejections > 1 || spent && !t.keyHeld() {
		return s.explain(err)
	}
	return nil
}

// withhold keeps out of later replays this turn, and any that may have been stopped before this Voice was made.
func (t *turn) withhold() {
	t.voice.filtered[t.ID] = true
	for _, exchange := range t.History {
		if len(exchange.Steps) == 0 {
			t.voice.filtered[exchange.TurnID] = true
		}
	}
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
