package local

import (
	"context"
	"errors"
	"slices"
	"sync"

	"qwenaudio/internal/speech"
	"qwenaudio/session"
	"qwenaudio/session/ear"
)

// workerDied marks a recording that the speech worker did not survive.
type workerDied struct{ error }

// hearAndAnswer gives the recording to a new worker if the first dies on it, so that the user need not say it again.
func (v *Voice) hearAndAnswer(ctx context.Context, first parts, turn session.Turn) error {
	recording := &tape{source: turn.Audio}
	err := first.listen(ctx, turn, recording)
	if _, died := errors.AsType[workerDied](err); !died {
		return err
	}
	second, err := v.load(turn)
	if err != nil {
		return err
	}
	return second.listen(ctx, turn, recording)
}

// A tape lets a recording that is still coming in be played again from its start.
type tape struct {
	source <-chan []int16
	chunks [][]int16
}

// play feeds the recording to the channel until stop is called.
func (t *tape) play(ctx context.Context) (audio <-chan []int16, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	out, stopped := make(chan []int16, cap(t.source)), make(chan struct{})
	go func() {
		defer close(stopped)
		for next := 0; ctx.Err() == nil; {
			var in <-chan []int16
			var send chan<- []int16
			var chunk []int16
			if next < len(t.chunks) {
				send, chunk = out, t.chunks[next]
			} else {
				in = t.source
			}
			select {
			case send <- chunk:
				next++
			case pcm, more := <-in:
				if !more {
					close(out)
					return
				}
				t.chunks = append(t.chunks, pcm)
			case <-ctx.Done():
			}
		}
	}()
	return out, func() {
		cancel()
		<-stopped
	}
}

// listen hears the user out, and answers. At each pause our own language model
// starts on the words so far, so that if they were the last, the answer is under
// way by the time the key is up. Another's endpoint gets nothing until then.
func (p parts) listen(ctx context.Context, turn session.Turn, recording *tape) error {
	// A hands-free turn may wait minutes for speech, and background work need not.
	hold, release := sync.OnceValue(p.voice.engines.precedence.foreground), func() {}
	defer func() { release() }()
	go func() {
		if mind, err := p.mind(ctx); err == nil && !turn.HearOnly {
			p.readAhead(ctx, mind, turn)
		}
	}()
	engine, err := p.speech.wait(ctx)
	if err != nil {
		return err
	}
	var early *reply
	defer func() { early.abandon() }()
	audio, stop := recording.play(ctx)
	var names []string
	if turn.Names != nil {
		names = turn.Names()
	}
	text, err := engine.Hear(ctx, audio, speech.HearOptions{
		Names:    slices.Concat(turn.WakePhrases, names),
		EndAfter: turn.EndAfter,
		Patient:  turn.Patient,
		Ended:    turn.SpeechEnded,
		Speech: func() {
			early.abandon()
			early, release = nil, hold()
			turn.SpeechBegan()
		},
		Draft: func(text string, settled bool) {
			text, _ = ear.AfterWake(turn.WakePhrases, text)
			turn.Draft(text)
			if settled && text != "" && p.server != nil && !turn.HearOnly && !early.answers(text) {
				early.abandon()
				early = p.reply(ctx, turn, text)
			}
		},
	})
	switch stop(); {
	case err != nil && isClosed(engine.Done()):
		return workerDied{err}
	case err != nil:
		return err
	}
	if text, _ = ear.AfterWake(turn.WakePhrases, text); text == "" {
		return session.ErrNoSpeech
	}
	if turn.Heard(text); turn.HearOnly {
		return nil
	}
	if !early.answers(text) {
		early.abandon()
		early = p.reply(ctx, turn, text)
	}
	return early.deliver(ctx)
}
