package session

import (
	"context"
	"errors"
	"time"

	"qwenaudio/internal/api"
)

// tell sends the client the state of its voice; cause goes with Unavailable.
func (c *Client) tell(state string, cause error) {
	status := api.Event{Type: api.VoiceConnection, State: state, Provider: c.Provider}
	if c.unavailable = cause != nil; c.unavailable {
		status.Message, status.Code = cause.Error(), Failure(cause, "").Code
	}
	c.Send(status)
}

// ready readies the client's voice in the background, and tells how that went.
func (s *Session) ready(client *Client) {
	ctx, began, next := client.joined, time.Now(), s.nextTurn(client)
	go func() {
		voice, err := client.Voice.Ready(ctx, next(ctx))
		s.work.Push(func() {
			switch {
			case ctx.Err() != nil:
			case err != nil:
				s.log.Warn("voice.unavailable", "provider", client.Provider, "message", Headline(err))
				client.tell(api.Unavailable, err)
			default:
				s.log.Info("voice.ready", "provider", client.Provider, "durationMs", time.Since(began).Milliseconds())
				client.described, client.greeted = voice, true
				client.tell(api.Connected, nil)
				client.Send(voice.event(client.Provider))
			}
		})
	}()
}

// prepare has the client's voice use the pause before the next turn. A script leaves none.
func (s *Session) prepare(client *Client) {
	if voice, ok := client.Voice.(Preparer); ok && client.Receipts {
		ctx, next := client.joined, s.nextTurn(client)
		go func() { voice.Prepare(ctx, next(ctx)) }()
	}
}

// nextTurn takes the history now, and leaves what may be slow to another goroutine.
func (s *Session) nextTurn(client *Client) func(context.Context) Turn {
	next := Turn{History: s.past.before(""), Silent: client.Silent, Scripted: !client.Receipts}
	return func(ctx context.Context) Turn {
		next.Instructions, next.Tools = client.Instructions(), client.Tools(ctx)
		return next
	}
}

func (d Description) event(provider string) api.Event {
	ready := api.Event{
		Type: api.VoiceReady, InputSampleRate: api.InputRate, Provider: provider,
		ProviderLabel: d.Label, Model: d.Model, Voice: d.Voice, Models: d.Models, Voices: d.Voices,
	}
	if d.Trial {
		ready.Note = api.TrialModels
	}
	return ready
}

// followVoice keeps the client's view of its voice true to how a turn ended.
func (s *Session) followVoice(t *turn, outcome error) {
	coded, ok := errors.AsType[*CodedError](outcome)
	switch {
	case ok && coded.Code != api.AnswerDropped:
		t.client.tell(api.Unavailable, outcome)
	case t.waiting || outcome == nil && t.client.unavailable:
		s.ready(t.client)
	}
}

// reconnecting tells the client when a turn starts or stops waiting for a link.
func (s *Session) reconnecting(t *turn, waiting bool) {
	switch {
	case waiting && !t.waiting:
		t.client.tell(api.Connecting, nil)
	case t.waiting && !waiting:
		s.ready(t.client)
	}
	t.waiting = waiting
}
