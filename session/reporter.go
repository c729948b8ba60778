package session

import (
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/internal/usage"
)

// A reporter carries a voice's progress over to the session's goroutine.
type reporter struct {
	s *Session
	t *turn
}

// do drops the step if the turn has ended by the time that it comes up.
func (r reporter) do(step func()) {
	r.s.work.Push(func() {
		if r.s.current == r.t {
			step()
		}
	})
}

func (r reporter) SpeechBegan() {
	r.do(func() {
		r.t.speechBegan = true
		r.s.announce(r.t)
	})
}

func (r reporter) Draft(text string) {
	r.do(func() {
		r.s.announce(r.t)
		r.s.show(r.t, api.Event{Type: api.TranscriptDelta, Role: api.User, Content: text, Replace: true, TurnID: r.t.id})
	})
}

func (r reporter) Heard(text string) {
	r.s.work.Push(func() {
		if r.s.current == r.t {
			r.s.announce(r.t)
		}
		if !r.t.heard && !r.t.reopened && (r.s.current == r.t || r.t.asked) {
			r.s.hear(r.t, text)
		}
	})
}

func (r reporter) SpeechEnded(after time.Duration) {
	r.do(func() {
		if r.t.recording {
			r.t.commit()
			r.t.client.listening.endedAfter(after)
		}
	})
}

func (r reporter) Warn(message string) {
	r.do(func() { r.s.broadcast(api.Event{Type: api.Warning, Message: message, TurnID: r.t.id}) })
}

func (r reporter) Used(model string, tokens usage.Tokens) { r.t.client.Used(model, tokens) }

func (r reporter) Reconnecting(waiting bool) { r.do(func() { r.s.reconnecting(r.t, waiting) }) }

func (r reporter) Write(text string) {
	r.answer(func() {
		exchange := r.s.past.find(r.t.id)
		shown := text
		if steps := exchange.Steps; len(steps) > 0 && len(steps[len(steps)-1].Calls) > 0 && exchange.Answer() != "" {
			shown = "\n\n" + text
		}
		r.s.remember(r.t, record{Kind: answerGrew, Text: text})
		r.s.broadcast(r.t.event(api.Event{Type: api.TranscriptDelta, Role: api.Assistant, Content: shown}))
	})
}

func (r reporter) Speak(pcm []int16) {
	if len(pcm) == 0 || r.t.silent {
		return
	}
	r.answer(func() {
		if r.t.spoken == 0 {
			r.t.mark("soundMs")
			if r.t.client.Receipts {
				r.s.sounding = r.t
			}
		}
		r.t.spoken += len(pcm)
		r.t.client.Send(r.t.event(api.Event{Type: api.AudioDelta, Audio: audio.Bytes(pcm), SampleRate: api.OutputRate}))
	})
}

// answer is do for a part of the answer, the first of which opens it.
func (r reporter) answer(step func()) {
	r.do(func() {
		if !r.t.asked {
			r.s.announce(r.t)
			r.t.commit()
			r.s.enter(r.t)
		}
		if !r.t.answering {
			r.t.answering = true
			r.t.mark("answerMs")
			r.s.broadcast(r.t.event(api.Event{Type: api.ResponseStarted}))
		}
		step()
	})
}
