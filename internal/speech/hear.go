package speech

import (
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"qwenaudio/internal/speech/turnend"
	"qwenaudio/internal/speech/vad"
)

// Hear transcribes one turn of 16 kHz audio, live or faster, until the channel
// closes. It returns "" if there was no speech.
func (w *Worker) Hear(ctx context.Context, audio <-chan []int16, o HearOptions) (string, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		select {
		case <-w.done:
			cancel(w.err)
		case <-ctx.Done():
		}
	}()
	t := newTurn(o, vad.NewGate(), w.transcriber(o.Names))
	t.lastPause.Language = w.spec.Language
	if w.spec.VAD != "" {
		t.detector = vad.NewSileroStream(w.judge)
	}
	if o.EndAfter > turnend.Soonest && w.spec.TurnModel != "" {
		if err := w.await(ctx, partTurnModel); err != nil { // a model that does not load fails before anything is said
			return "", err
		}
		t.ending.model = w.chanceOfEnd
	}
	text, err := t.run(ctx, audio)
	if cause := context.Cause(ctx); cause != nil {
		return "", cause
	}
	return text, err
}

type transcriber func(ctx context.Context, pcm []int16, rough bool) (reply, error)

func (w *Worker) transcriber(names []string) transcriber {
	return func(ctx context.Context, pcm []int16, rough bool) (reply, error) {
		heard, err := w.call(ctx, request{Part: partRecognizer, PCM: pcm, Rough: rough, Names: names})
		if !strings.ContainsFunc(heard.Text, isWordRune) { // given a cough, a recogniser may write only a full stop
			return reply{}, err
		}
		return heard, err
	}
}

func (w *Worker) judge(ctx context.Context, pcm []int16, state vad.SileroState) ([]float32, vad.SileroState, error) {
	judged, err := w.call(ctx, request{Part: partDetector, PCM: pcm, State: state})
	return judged.Chances, judged.State, err
}

func (w *Worker) chanceOfEnd(ctx context.Context, pcm []int16) (float32, error) {
	judged, err := w.call(ctx, request{Part: partTurnModel, PCM: pcm})
	if err != nil {
		return 0, err
	}
	return judged.Chances[0], nil
}

// join puts a space between two texts, unless their script uses none.
func join(before, after string) string {
	last, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(after)
	if before == "" || after == "" || unspaced(last) || unspaced(first) {
		return before + after
	}
	return before + " " + after
}

func unspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) || strings.ContainsRune("。，！？", r)
}
