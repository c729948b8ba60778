package realtime

import (
	"context"
	"slices"
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/session"
)

const (
	// shortestCommit is what the strictest service is said to want; less is padded.
	shortestCommit = second / 2
	// A long recording is committed at the first pause in this last stretch before the limit.
	commitWindow = 5 * second

	// A service is trusted to take in audio so many times faster than it plays.
	intakeSpeed = 16
	// The pauses that end a turn on a service that always detects: after live
	// speech, and after a burst, some of which it may have yet to look at.
	pauseAfterLive  = 100 * time.Millisecond
	pauseAfterBurst = 2 * time.Second
	pauseMargin     = 400 * time.Millisecond
)

// An upload sends a turn's recording over one link.
type upload struct {
	*turn
	link      *link
	resampler *audio.Resampler
	sent      int
}

func (t *turn) upload(l *link) *upload {
	return &upload{turn: t, link: l, resampler: audio.NewResampler(api.InputRate, l.service.InputRate)}
}

// next waits for a chunk to send. There is none once the recording is all sent, or when stop holds.
func (u *upload) next(ctx context.Context, stop func() bool) ([]int16, error) {
	r := &u.recording
	for ctx.Err() == nil && !stop() {
		if len(u.link.frames) == 0 {
			open, unsent := r.open(), r.pcm[u.sent:]
			if r.audible() && (len(unsent) >= frameSize || !open) {
				unsent = unsent[:min(len(unsent), chunkSize)]
				u.sent += len(unsent)
				return unsent, nil
			}
			if !open {
				return nil, session.ErrNoSpeech
			}
		}
		select {
		case frame, open := <-u.link.frames:
			if err := u.link.observe(frame, open); err != nil {
				return nil, err
			}
		case pcm, open := <-r.source:
			r.take(pcm, open)
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

func (u *upload) send(pcm []int16) {
	for chunk := range slices.Chunk(pcm, chunkSize) {
		u.link.sendAudio(u.resampler.Process(chunk))
	}
	if u.stage == untouched {
		u.stage = buffering
	}
	if u.link.service.Images == inBuffer && !u.sentImages {
		u.bufferImages(u.link) // which must follow some audio
	}
}

func (l *link) sendAudio(pcm []int16) {
	if len(pcm) > 0 {
		l.uploaded += audio.Duration(len(pcm), l.service.InputRate)
		l.send(clientFrame{Type: appendAudio, Audio: audio.Bytes(pcm)})
	}
}

// commit makes an item of piece, which has been sent. Silence is cleared instead, as it may be refused.
func (u *upload) commit(ctx context.Context, piece []int16) error {
	l := u.link
	u.enter(l)
	if silent(piece) {
		return l.request(ctx, l.patience.ack, audioCleared, clientFrame{Type: clearAudio})
	}
	u.send(make([]int16, max(0, shortestCommit-len(piece))))
	l.sendAudio(u.resampler.Flush())
	// Asking for a reply before the commit is known to be good could have the last question answered again.
	limit := l.patience.ack + audio.Duration(len(piece), api.InputRate)/intakeSpeed
	return l.request(ctx, limit, audioCommitted, clientFrame{Type: commitAudio})
}

// streamAndCommit sends the recording as it grows, and commits it when the key is let go.
func (t *turn) streamAndCommit(ctx context.Context, l *link) error {
	if !slices.Contains(l.held, t.held) {
		t.stage = untouched
	}
	u, from, limit := t.upload(l), 0, l.service.CommitSeconds*second
	for {
		chunk, err := u.next(ctx, func() bool { return false })
		if err != nil {
			return err
		}
		u.send(chunk)
		piece, last := t.recording.pcm[from:u.sent], len(chunk) == 0
		full := limit > 0 && (len(piece)+chunkSize > limit || len(piece) > limit-commitWindow && level(piece[len(piece)-chunkSize:]) < pauseLevel)
		if len(piece) > 0 && (last || full) {
			if err := u.commit(ctx, piece); err != nil {
				return err
			}
			from = u.sent
		}
		if last {
			break
		}
	}
	if len(l.hearing.pieces) == 0 {
		return session.ErrNoSpeech
	}
	l.hearing.seal()
	return t.spellOut(ctx, l)
}

// spellOut adds the words of a recording that is longer than the audio that the model keeps.
func (t *turn) spellOut(ctx context.Context, l *link) error {
	if kept := l.service.KeepsSeconds * second; kept == 0 || len(t.recording.pcm) <= kept {
		return nil
	}
	if err := l.await(ctx, l.patience.ack, l.hearing.complete); err != nil && kindOf(err) != stalled {
		return err
	}
	return t.tell(ctx, l, "[All that I just said, transcribed] "+l.hearing.text())
}

// needsCarrier means that a typed turn has to be made of audio, to be answered at all or to bring its images.
func (t *turn) needsCarrier() bool {
	return t.voice.refusesText || t.voice.service.Images == inBuffer && len(t.images) > 0
}

func (t *turn) carry(ctx context.Context, l *link) error {
	l.hearing = &hearing{draft: func(string) {}, heard: func(string) {}}
	u, carrier := t.upload(l), hum()
	u.send(carrier)
	err := u.commit(ctx, carrier)
	if err == nil && len(l.hearing.pieces) == 0 {
		err = &fault{rejected, "it takes only speech"}
	}
	l.hearing = nil
	return err
}

// streamUntilPause sends the recording to a service that ends the turn itself.
func (t *turn) streamUntilPause(ctx context.Context, l *link) error {
	u, began, before := t.upload(l), time.Now(), l.uploaded
	starts, stops := l.seen[speechStarted], l.seen[speechStopped]
	spoke := func() bool { return l.seen[speechStarted] > starts || t.reply.requested }
	ended := func() bool { return t.EndAfter > 0 && l.seen[speechStopped] > stops || t.reply.shown }
	if !slices.Contains(l.held, t.held) {
		t.stage = untouched
	}
	for {
		chunk, err := u.next(ctx, ended)
		if err != nil {
			if t.EndAfter > 0 && !spoke() && time.Since(began) > steadyAfter {
				t.recording.forget(max(0, u.sent-keptLead))
			}
			return err
		}
		if len(chunk) == 0 {
			break
		}
		u.send(chunk)
		t.stage = unsure // streamed audio cannot be withdrawn
	}
	if ended() {
		// Of a burst it has been sent more than it has judged. Live, that is too little to rely on its clock for.
		if judged := audio.Count(l.stoppedAt-before, second); judged > 0 && u.sent > audio.Count(time.Since(began), second)+second {
			u.sent = min(u.sent, judged)
		}
		t.recording.source, t.recording.pcm = nil, t.recording.pcm[:u.sent]
		t.SpeechEnded(audio.Duration(t.recording.forgotten+u.sent, second))
		return nil
	}
	if err := t.shortenPause(ctx, l, began); err != nil {
		return err
	}
	l.sendPause()
	err := l.await(ctx, l.patience.doubt+t.recording.duration()/intakeSpeed, spoke)
	if kindOf(err) == stalled {
		return session.ErrNoSpeech
	}
	t.paused = l.seen[speechStarted] // the pause that was sent ends this much speech
	return err
}

// shortenPause lets a service that always detects end the turn, now that the key is up.
// The setting overtakes audio that it has queued, so a burst is given time.
func (t *turn) shortenPause(ctx context.Context, l *link, began time.Time) error {
	if t.EndAfter > 0 {
		return nil
	}
	want := *l.setup
	want.endAfter = pauseAfterLive
	if behind := t.recording.duration()/intakeSpeed - time.Since(began); behind > 0 {
		want.endAfter = pauseAfterBurst
		if err := l.await(ctx, behind, func() bool { return false }); kindOf(err) != stalled {
			return err
		}
	}
	return l.configure(ctx, want)
}

// sendPause sends at once the silence that ends a turn: detection counts samples, not time.
func (l *link) sendPause() {
	rate := l.service.InputRate
	for chunk := range slices.Chunk(make([]int16, audio.Count(l.setup.endAfter+pauseMargin, rate)), rate/10) {
		l.sendAudio(chunk)
	}
}
