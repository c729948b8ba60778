// Package ear follows a microphone that is always open: where the speech is,
// and whether a few words are meant as a turn.
package ear

import (
	"context"
	"slices"

	"qwenaudio/internal/speech/vad"
)

// Positions and lengths are in samples, at 16 kHz.
const (
	Millisecond = 16
	Second      = 1000 * Millisecond

	// Lead is kept before speech, since the gate can miss a soft first sound.
	Lead = 400 * Millisecond
	// Pause is the silence that parts two stretches of speech.
	Pause = 200 * Millisecond
)

// A Span is a stretch of speech.
type Span struct{ From, To int }

// A Tape is the last of a stream of audio, and the speech in it. The zero value begins one.
type Tape struct {
	gate   *vad.Gate
	pcm    []int16 // never changed in place, as turns share it
	start  int     // of pcm
	judged int
	speech []Span
}

// Add takes the next audio.
func (t *Tape) Add(pcm []int16) {
	if t.gate == nil {
		t.gate = vad.NewGate()
	}
	t.pcm = append(t.pcm, pcm...)
	verdicts, _ := t.gate.Detect(context.Background(), pcm) // the gate never fails
	for _, speech := range verdicts {
		frame := Span{t.judged, t.judged + vad.FrameSize}
		t.judged = frame.To
		switch last := len(t.speech) - 1; {
		case !speech:
		case last >= 0 && frame.From-t.speech[last].To < Pause:
			t.speech[last].To = frame.To
		default:
			t.speech = append(t.speech, frame)
		}
	}
}

// End is the position after the last sample.
func (t *Tape) End() int { return t.start + len(t.pcm) }

// Audio is what remains of the audio between two positions.
func (t *Tape) Audio(from, to int) []int16 {
	within := func(position int) int { return min(max(position-t.start, 0), len(t.pcm)) }
	return slices.Clip(t.pcm[within(from):within(max(from, to))])
}

// Next is the first speech that is not over at a position, from there on.
func (t *Tape) Next(position int) (Span, bool) {
	for _, span := range t.speech {
		if span.To > position {
			return Span{max(span.From, position), span.To}, true
		}
	}
	return Span{}, false
}

// Over reports whether a pause has followed the span.
func (t *Tape) Over(span Span) bool { return t.judged-span.To >= Pause }

// LastWord is where the last speech before a position ends, or the position if there is none since from.
func (t *Tape) LastWord(from, position int) int {
	for _, span := range slices.Backward(t.speech) {
		if span.From < position && span.To > from {
			return min(span.To, position)
		}
	}
	return position
}

// Forget drops what is before a position.
func (t *Tape) Forget(position int) {
	if position = min(position, t.End()); position > t.start {
		t.pcm, t.start = t.pcm[position-t.start:], position
		t.speech = slices.DeleteFunc(t.speech, func(span Span) bool { return span.To <= position })
	}
}

// Opening is where the speech at a position began, if gaps shorter than this do not part it.
func (t *Tape) Opening(position, gap int) int {
	for _, span := range slices.Backward(t.speech) {
		if span.From < position && position-span.To < gap {
			position = span.From
		}
	}
	return position
}

// ShortenPauses cuts those after a position down to 300 ms, which ends no turn, unless they have reached a length.
func (t *Tape) ShortenPauses(position, length int) {
	const tail, lead = 50 * Millisecond, 250 * Millisecond
	for i := 1; i < len(t.speech); i++ {
		if from, to := t.speech[i-1].To, t.speech[i].From; from > position && to-from < length {
			t.splice(from+tail, to-lead)
		}
	}
}

// splice takes out a silent stretch, and moves all that follows it back.
func (t *Tape) splice(from, to int) {
	cut := len(t.Audio(from, to))
	moved := func(position int) int { return position - min(max(position-from, 0), cut) }
	t.pcm, t.judged = slices.Concat(t.Audio(t.start, from), t.Audio(from+cut, t.End())), moved(t.judged)
	for i, span := range t.speech {
		t.speech[i] = Span{moved(span.From), moved(span.To)}
	}
}
