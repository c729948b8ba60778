// Package realtime is the voice that runs at a speech service, over a
// WebSocket: DashScope, OpenAI Realtime or Hugging Face speech-to-speech.
//
// The conversation's history is the truth, and a connection only a cache of it.
// Whenever it is in doubt what a service holds, the connection is given up, and
// the next turn replays the history on a new one.
package realtime

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"qwenaudio/config"
	"qwenaudio/session"
)

// A Voice is one client's line to a speech service. One goroutine does all its
// work in order, so an interrupted turn is wound up before the next begins,
// while the interrupted Run has long returned.
type Voice struct {
	service *service
	invalid error // what is wrong with the settings
	log     *slog.Logger
	waits   patience

	life      context.Context
	end       context.CancelFunc
	start     sync.Once
	jobs      chan func()
	connected atomic.Pointer[chan struct{}] // is closed while a link is set up

	// These belong to that goroutine.
	link        *link
	replayForm  replayForm
	refusesText bool
	textStalls  int // typed messages that were not acknowledged
	last        struct {
		ready bool // which of Ready and Run it was
		err   error
	}
	lastHeard struct{ turnID, text string }
}

// New connects to nothing yet. Ready and Run report settings that cannot work.
func New(settings config.Values, log *slog.Logger) *Voice {
	v := &Voice{log: log, jobs: make(chan func())}
	v.life, v.end = context.WithCancel(context.Background())
	v.connected.Store(new(make(chan struct{})))
	if v.service, v.invalid = newService(settings); v.invalid == nil {
		v.replayForm = v.service.Replay
		v.waits = patience{
			connect: 10 * time.Second, write: 15 * time.Second, ack: 10 * time.Second, brief: 2 * time.Second,
			doubt: 5 * time.Second, answer: time.Duration(v.service.AnswerSeconds) * time.Second,
		}
	}
	return v
}

// Ready connects ahead, so that a bad key shows at once and the first turn does not wait.
func (v *Voice) Ready(ctx context.Context, next session.Turn) (session.Description, error) {
	err := v.do(ctx, *v.connected.Load(), func(ctx context.Context) error {
		if v.link != nil {
			return nil // a turn came first, and knew the history better
		}
		t := &turn{Turn: next, voice: v}
		return t.failOnce(true, func() error { return t.persist(ctx, t.prepare) })
	})
	if err != nil {
		return session.Description{}, err
	}
	return v.service.describe(), nil
}

// Run takes one turn.
func (v *Voice) Run(ctx context.Context, request session.Turn) error {
	return v.do(ctx, nil, func(ctx context.Context) error {
		t := newTurn(v, request)
		return t.failOnce(false, func() error { return t.persist(ctx, t.attempt) })
	})
}

// Close ends any turn, and hangs up.
func (v *Voice) Close() { v.end() }

// do has the Voice's goroutine run job, unless needless closes first.
func (v *Voice) do(ctx context.Context, needless <-chan struct{}, job func(context.Context) error) error {
	if v.invalid != nil {
		return v.invalid
	}
	v.start.Do(func() { go v.serve() })
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(v.life, cancel)()
	result := make(chan error, 1)
	select {
	case v.jobs <- func() { result <- job(ctx) }:
	case <-needless:
		return nil
	case <-ctx.Done():
	}
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// serve also reads between turns, for late transcripts and the service's goodbye.
func (v *Voice) serve() {
	for {
		var frames <-chan serverFrame
		if v.link != nil {
			frames = v.link.frames
		}
		select {
		case job := <-v.jobs:
			job()
		case frame, open := <-frames:
			if err := v.link.observe(frame, open); err != nil {
				v.log.Debug("realtime.closed", "provider", v.service.Provider, "message", session.Headline(err))
				v.hangUp()
			}
		case <-v.life.Done():
			v.hangUp()
			return
		}
	}
}

// hangUp closes the link, once the words of an answered turn have had a moment to come.
func (v *Voice) hangUp() {
	l := v.link
	if l == nil {
		return
	}
	v.link = nil
	v.setConnected(false)
	if l.reply != nil {
		l.reply.muted = true
	}
	l.collectWords()
	l.close()
}

func (v *Voice) setConnected(connected bool) {
	signal := *v.connected.Load()
	select {
	case <-signal:
		if !connected {
			v.connected.Store(new(make(chan struct{})))
		}
	default:
		if connected {
			close(signal)
		}
	}
}
