package speech

import (
	"cmp"
	"context"
	"time"

	"qwenaudio/internal/speech/turnend"
	"qwenaudio/internal/speech/vad"
)

const (
	// draftInterval is the speech between two drafts, in samples.
	draftInterval = 600 * millisecond
	// Audio that has run this far ahead of the clock is not live, and nobody is watching its drafts.
	hurriedLead = 400 * time.Millisecond
	maxLead     = 600 * time.Millisecond
)

// A turn is one call of Hear. It runs one recognition at a time: closed
// segments first, then the open one at a pause, and else a draft of it.
type turn struct {
	options    HearOptions
	detector   vad.Detector
	transcribe transcriber

	unheard  []int16 // received, but not yet given to the detector
	verdicts []bool  // of the detector, not yet given to the segmenter
	segments segmenter
	ending   ending
	ended    bool
	lead     time.Duration // of the audio over the clock
	arrived  time.Time     // when the last audio did

	job       *job
	committed string        // the text of the closed segments that are done
	latest    transcript    // the last recognition
	draftFrom int           // where the wait for the next draft began
	settled   bool          // whether the caller was told so since the last speech
	lastPause turnend.Pause // as it stood when the text settled
}

func newTurn(o HearOptions, detector vad.Detector, transcribe transcriber) *turn {
	t := &turn{options: o, detector: detector, transcribe: transcribe, ending: ending{longest: o.EndAfter, patient: o.Patient}}
	if o.EndAfter > 0 {
		t.segments.shortest = wholeSentence
	}
	return t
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
	pcm     []int16
	text    string
	closing float32
	err     error
}

func (t *turn) run(ctx context.Context, audio <-chan []int16) (string, error) {
	for {
		if err := t.listen(ctx); err != nil {
			return "", err
		}
		t.commit()
		if t.ended && len(t.segments.closed) == 0 {
			return t.committed, nil
		}
		held := t.undecided()
		if t.settled && !t.ended {
			t.ending.weigh(ctx, t.segments.pause(), t.lastPause)
		}
		if held && !t.undecided() {
			continue
		}
		t.schedule(ctx)
		if err := t.await(ctx, audio); err != nil {
			return "", err
		}
	}
}

// await takes whichever comes first: audio, a recognition, or the end-of-turn model's opinion.
func (t *turn) await(ctx context.Context, audio <-chan []int16) error {
	var result <-chan transcript
	if t.job != nil {
		result = t.job.result
	}
	if t.ended || t.undecided() {
		audio = nil
	}
	select {
	case pcm, more := <-audio:
		if t.receive(pcm); !more {
			t.end()
		}
	case t.latest = <-result:
		if t.latest.err != nil {
			return t.latest.err
		}
		t.finishJob()
	case heard := <-t.ending.opinion:
		t.ending.settle(heard.wait)
		return heard.err
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (t *turn) receive(pcm []int16) {
	now := time.Now()
	t.lead = min(max(t.lead-min(now.Sub(t.arrived), maxLead)*5/4, 0)+duration(len(pcm)), maxLead)
	t.arrived, t.unheard = now, pcm
}

// listen goes through the audio received, as far as a pause that is yet to be weighed.
func (t *turn) listen(ctx context.Context) (err error) {
	for s := &t.segments; err == nil && !t.ended && !t.undecided(); {
		switch {
		case t.ending.reached(s.pause()):
			if t.end(); t.options.Ended != nil {
				t.options.Ended(duration(s.judged))
			}
		case len(t.verdicts) > 0:
			if t.verdicts[0] && !s.speaking() {
				t.noteSpeech()
			}
			s.judge(t.verdicts[0])
			t.verdicts = t.verdicts[1:]
		case len(t.unheard) > 0:
			piece := t.unheard[:min(len(t.unheard), second)]
			t.unheard = t.unheard[len(piece):]
			s.add(piece)
			t.verdicts, err = t.detector.Detect(ctx, piece)
		default:
			return ctx.Err()
		}
	}
	return cmp.Or(err, ctx.Err())
}

func (t *turn) undecided() bool { return t.ending.undecided(t.segments.pause()) }

func duration(samples int) time.Duration { return time.Duration(samples) * (time.Second / SampleRate) }

func (t *turn) noteSpeech() {
	if t.settled || !t.segments.open {
		t.draftFrom = t.segments.judged
	}
	t.settled = false
	t.ending.settle(0)
	if t.options.Speech != nil {
		t.options.Speech()
	}
}

func (t *turn) end() {
	t.segments.finish()
	t.ending.settle(0)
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
		t.settle(t.committed)
	} else if t.recognized(s.current()) {
		t.settle(join(t.committed, t.latest.text))
	}
}

func (t *turn) settle(text string) {
	t.settled = true
	t.lastPause.Text, t.lastPause.Closing, t.lastPause.PCM = text, t.latest.closing, t.latest.pcm
	t.show(text)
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
	case (live || s.open && t.undecided()) && !s.speaking() && !t.settled:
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
		heard, err := t.transcribe(ctx, s.pcm, rough)
		result <- transcript{wanted, s.pcm, heard.Text, heard.Closing, err}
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
