package realtime

import (
	"context"
	"fmt"
	"slices"

	"qwenaudio/session"
)

// An item of so many characters, escapes and all, fits DashScope's frames of 256 KiB.
const maxItemLength = 40 << 10

// A turn is one Run, over as many links as it takes.
type turn struct {
	session.Turn
	voice        *Voice
	recording    recording
	images       []picture
	done         []session.Call // the calls that have run
	shownEarlier bool           // the user has had some of the answer, before a call
	waiting      bool           // the user has been told that it is reconnecting

	// These are of the current attempt.
	stage      stage
	held       *heldTurn
	reply      *reply
	aside      string // what the user sent, for a service that takes text only as instructions
	sentImages bool
	paused     int // the link's count of speech starts when a pause was last sent
}

// A stage says what it would take to leave a link fit for the next turn.
type stage int

const (
	untouched stage = iota // nothing
	buffering              // clearing the audio buffer
	answering              // cancelling the reply
	unsure                 // more than it is worth
)

func newTurn(v *Voice, request session.Turn) *turn {
	return &turn{
		Turn: request, voice: v, images: pictures(request.Attachments, v.service.Images),
		recording: recording{source: request.Audio, continuous: request.EndAfter > 0},
	}
}

// attempt takes the turn from its start, on one link.
func (t *turn) attempt(ctx context.Context) error {
	t.reply, t.aside, t.sentImages, t.paused = nil, "", false, 0
	t.held = &heldTurn{id: t.ID, mendable: true}
	if err := t.prepare(ctx); err != nil {
		return err
	}
	l := t.voice.link
	t.reply = newReply(ctx, t.held)
	t.reply.muted = t.HearOnly // a service that always detects answers unasked
	l.reporter, l.reply, l.hearing = t.Reporter, t.reply, nil
	if err := t.ask(ctx, l); err != nil {
		return err
	}
	if t.HearOnly {
		return t.takeDictation(ctx, l)
	}
	if err := t.answer(ctx, l); err != nil {
		return err
	}
	if t.Scripted {
		l.collectWords()
	}
	if t.reply.outcome.Status != "completed" || t.reply.calling() || l.speaking {
		t.voice.hangUp()
	}
	return nil
}

// takeDictation waits for the words, and hangs up so that the service forgets them.
func (t *turn) takeDictation(ctx context.Context, l *link) error {
	words := l.hearing
	if words.detected {
		words.seal()
	}
	if err := l.await(ctx, l.patience.answer, func() bool { return words.told }); err != nil {
		return err
	}
	if t.voice.hangUp(); words.text() == "" {
		return session.ErrNoSpeech
	}
	return nil
}

// ask gives the service the question.
func (t *turn) ask(ctx context.Context, l *link) error {
	if err := t.tell(ctx, l, t.wording()); err != nil {
		return err
	}
	if l.service.Images == inItems {
		if err := t.showImages(ctx, l); err != nil {
			return err
		}
	}
	switch {
	case t.Audio == nil && t.needsCarrier():
		return t.carry(ctx, l)
	case t.Audio == nil:
		return nil
	}
	l.hearing = &hearing{draft: t.Draft, heard: t.heard, detected: l.setup.endAfter > 0}
	if l.hearing.detected {
		return t.streamUntilPause(ctx, l)
	}
	return t.streamAndCommit(ctx, l)
}

func (t *turn) heard(text string) {
	t.voice.lastHeard.turnID, t.voice.lastHeard.text = t.ID, text
	t.Heard(text)
}

// enter notes that the service now holds something of this turn.
func (t *turn) enter(l *link) {
	if t.stage = unsure; !slices.Contains(l.held, t.held) {
		l.held = append(l.held, t.held)
	}
}

// tell gives the service text from the user.
func (t *turn) tell(ctx context.Context, l *link, text string) error {
	if text == "" {
		return nil
	}
	t.enter(l)
	if t.voice.refusesText {
		t.aside = joinSections(t.aside, fmt.Sprintf("The user's next message comes with this text, which you are to answer: %q", text))
		t.held.mendable, t.held.id = false, "" // it is gone with these instructions, so the next turn must replay it
		return l.configure(ctx, t.setup(l))
	}
	var items []item
	for part := range slices.Chunk([]rune(text), maxItemLength) {
		items = append(items, userMessage(string(part)))
	}
	if !l.service.Omni {
		return l.add(ctx, l.patience.ack, items...)
	}
	err := l.add(ctx, l.patience.doubt, items...)
	kind := kindOf(err)
	if kind == stalled {
		t.voice.textStalls++
	}
	if kind == rejected || kind == stalled && t.voice.textStalls > 1 { // once may be a slow moment
		t.voice.refusesText = true
		return &fault{adapted, "text was not taken: " + err.Error()}
	}
	return err
}

// windUp leaves the link fit for the next turn after one that ended early, or gives it up.
func (t *turn) windUp() {
	l := t.voice.link
	if l == nil || t.stage == untouched {
		return
	}
	if t.stage == buffering && l.request(context.Background(), l.patience.brief, audioCleared, clientFrame{Type: clearAudio}) == nil {
		l.hearing = nil
		return
	}
	if t.stage == answering && l.cancel(t.reply) && !t.reply.calling() && !l.speaking && !l.service.AlwaysDetects {
		return
	}
	t.voice.hangUp()
}

// cancel stops a reply, and reports whether the service has confirmed its end.
func (l *link) cancel(r *reply) bool {
	if r.muted = true; !r.requested {
		return false
	}
	over := func() bool { return r.outcome != nil }
	// A cancel that overtakes the reply's start is refused, or is obeyed without a word.
	if l.await(context.Background(), l.patience.brief, func() bool { return r.progress > 0 }) != nil {
		return false
	}
	if !over() {
		l.send(clientFrame{Type: cancelResponse})
	}
	return l.await(context.Background(), l.patience.brief, over) == nil
}
