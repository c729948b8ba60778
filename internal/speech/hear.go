package speech

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"qwenaudio/internal/speech/vad"
)

const (
	// draftInterval is the speech between two drafts, in samples.
	draftInterval = 600 * millisecond
	// Audio that has run this far ahead of the clock is not live, and nobody is watching its drafts.
	hurriedLead = 400 * time.Millisecond
	maxLead     = 600 * time.Millisecond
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
	t := &turn{options: o, detector: vad.NewGate(), transcribe: w.transcriber(o.Names)}
	if w.spec.VAD != "" {
		t.detector = &vad.SileroStream{Judge: w.judge}
	}
	text, err := t.run(ctx, audio)
	if cause := context.Cause(ctx); cause != nil {
		return "", cause
	}
	return text, err
}

func (w *Worker) transcriber(names []string) func(ctx context.Context, pcm []int16, rough bool) (string, error) {
	return func(ctx context.Context, pcm []int16, rough bool) (string, error) {
		heard, err := w.call(ctx, request{Part: partRecognizer, PCM: pcm, Rough: rough, Names: names})
		if !strings.ContainsFunc(heard.Text, isWordRune) { // given a cough, a recogniser may write only a full stop
			return "", err
		}
		return heard.Text, err
	}
}

func (w *Worker) judge(ctx context.Context, pcm []int16, state vad.SileroState) ([]float32, vad.SileroState, error) {
	judged, err := w.call(ctx, request{Part: partDetector, PCM: pcm, State: state})
	return judged.Chances, judged.State, err
}

// A turn is one call of Hear. It runs one recognition at a time: closed
// segments first, then the open one at a pause, and else a draft of it.
type turn struct {
	options    HearOptions
	detector   vad.Detector
	transcribe func(ctx context.Context, pcm []int16, rough bool) (string, error)

	segments segmenter
	ended    bool
	lead     time.Duration // of the audio over the clock
	arrived  time.Time     // when the last audio did

	job       *job
	committed string     // the text of the closed segments that are done
	latest    transcript // the last recognition
	draftFrom int        // where the wait for the next draft began
	settled   bool       // whether the caller was told so since the last speech
}

// A task is what to recognise. A rough one is only for show, and never becomes the result.
type task struct {
	span  span
	rough bool
}

type job struct {
	task
	cancel context.CancelFunc
	result chan transcript
}

type transcript struct {
	task
	text string
	err  error
}

func (t *turn) run(ctx context.Context, audio <-chan []int16) (string, error) {
	for {
		t.commit()
		if t.ended && len(t.segments.closed) == 0 {
			return t.committed, nil
		}
		t.schedule(ctx)
		var result <-chan transcript
		if t.job != nil {
			result = t.job.result
		}
		if t.ended {
			audio = nil
		}
		select {
		case pcm, more := <-audio:
			if !more {
				t.end()
			} else if err := t.listen(ctx, pcm); err != nil {
				return "", err
			}
		case t.latest = <-result:
			if t.latest.err != nil {
				return "", t.latest.err
			}
			t.finishJob()
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

func (t *turn) listen(ctx context.Context, pcm []int16) error {
	now := time.Now()
	t.lead = min(max(t.lead-min(now.Sub(t.arrived), maxLead)*5/4, 0)+duration(len(pcm)), maxLead)
	t.arrived = now
	s := &t.segments
	for piece := range slices.Chunk(pcm, second) {
		verdicts, err := t.detector.Detect(ctx, piece)
		if err != nil {
			return err
		}
		s.add(piece)
		for _, speech := range verdicts {
			if speech && !s.speaking() {
				t.noteSpeech()
			}
			s.judge(speech)
			if t.options.EndAfter > 0 && s.speechEnd > 0 && duration(s.silence()) >= t.options.EndAfter {
				t.end()
				return nil
			}
		}
	}
	return ctx.Err()
}

func duration(samples int) time.Duration { return time.Duration(samples) * (time.Second / SampleRate) }

func (t *turn) noteSpeech() {
	if t.settled || !t.segments.open {
		t.draftFrom = t.segments.judged
	}
	t.settled = false
	if t.options.Speech != nil {
		t.options.Speech()
	}
}

func (t *turn) end() {
	t.segments.finish()
	t.ended = true
}

// commit takes the last recognition as final if its segment has closed, and says when the text has settled.
func (t *turn) commit() {
	s := &t.segments
	if len(s.closed) > 0 && t.recognized(s.closed[0]) {
		t.committed = join(t.committed, t.latest.text)
		s.closed[0] = segment{} // frees its audio
		s.closed = s.closed[1:]
	}
	if t.settled || t.ended || s.speechEnd == 0 || s.speaking() || len(s.closed) > 0 {
		return
	}
	if !s.open {
		t.settled = true
		t.show(t.committed)
	} else if t.recognized(s.current()) {
		t.settled = true
		t.show(join(t.committed, t.latest.text))
	}
}

func (t *turn) recognized(s segment) bool { return t.latest.task == task{span: s.span} }

func (t *turn) show(text string) {
	if t.options.Draft != nil && (t.settled || text != "") && t.lead < hurriedLead {
		t.options.Draft(text, t.settled)
	}
}

// schedule starts the most urgent recognition, and drops one that is in its way or out of date.
func (t *turn) schedule(ctx context.Context) {
	s := &t.segments
	live := s.open && t.lead < hurriedLead
	switch {
	case len(s.closed) > 0:
		t.start(ctx, s.closed[0], false)
	case live && !s.speaking() && !t.settled:
		t.start(ctx, s.current(), false)
	case t.job != nil && !t.job.rough: // speech resumed
		t.dropJob()
	case t.job == nil && live && s.speaking() && t.options.Draft != nil && s.judged-t.draftFrom >= draftInterval:
		t.start(ctx, s.current(), true)
	}
}

func (t *turn) start(ctx context.Context, s segment, rough bool) {
	wanted := task{s.span, rough}
	if t.job != nil && t.job.task == wanted {
		return
	}
	t.dropJob()
	ctx, cancel := context.WithCancel(ctx)
	result := make(chan transcript, 1)
	t.job = &job{wanted, cancel, result}
	go func() {
		text, err := t.transcribe(ctx, s.pcm, rough)
		result <- transcript{wanted, text, err}
	}()
}

func (t *turn) finishJob() {
	if t.job.rough {
		t.show(join(t.committed, t.latest.text))
		t.draftFrom = t.segments.judged
	}
	t.dropJob()
}

func (t *turn) dropJob() {
	if t.job != nil {
		t.job.cancel()
		t.job = nil
	}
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
