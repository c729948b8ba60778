package realtime

import (
	"context"
	"slices"

	"qwenaudio/session"
)

// maxReplies stops a model that will not stop calling tools.
const maxReplies = 16

// answer has the model reply, and runs its calls, until it has no more.
func (t *turn) answer(ctx context.Context, l *link) error {
	t.enter(l)
	earlier := slices.Clone(t.done)
	var results []string
	for round := range maxReplies {
		t.stage = answering
		if round > 0 || l.hearing == nil || !l.hearing.detected {
			t.reply.requested = true
			l.send(clientFrame{Type: createResponse})
		}
		if err := t.awaitReply(ctx, l); err != nil {
			return err
		}
		calls := t.reply.calls
		if len(calls) == 0 || t.reply.outcome.Status != "completed" {
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		t.shownEarlier = t.midAnswer()
		t.stage, t.reply = unsure, newReply(ctx, t.held)
		l.reply = t.reply
		var outputs []item
		for _, call := range t.call(ctx, calls, earlier) {
			results = append(results, call.Result)
			outputs = append(outputs, item{Type: outputItem, CallID: call.ID, Output: clip(call.Result, maxItemLength)})
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err := l.add(ctx, l.patience.ack, outputs...); err != nil {
			return err
		}
		t.held.version.results = digest(results...)
	}
	return &fault{endless, "the model kept calling tools, and was stopped"}
}

// call runs tools, but none whose very call was made on a link that then broke.
func (t *turn) call(ctx context.Context, calls, earlier []session.Call) (answered []session.Call) {
	var fresh []session.Call
	for _, call := range calls {
		if at := slices.IndexFunc(earlier, func(made session.Call) bool { return made.Name == call.Name && made.Arguments == call.Arguments }); at >= 0 {
			call.Result = earlier[at].Result
			answered = append(answered, call)
		} else {
			fresh = append(fresh, call)
		}
	}
	if len(fresh) > 0 {
		fresh = t.Call(ctx, fresh)
	}
	t.done = append(t.done, fresh...)
	return append(answered, fresh...)
}

// awaitReply waits until the reply is over, for as long as it keeps coming.
func (t *turn) awaitReply(ctx context.Context, l *link) error {
	r := t.reply
	nothingSaid := func() bool { return !r.shown && len(t.done) == 0 && !l.speaking && l.hearing.wordless() }
	// Audio that was on its way when the service ended the turn may have begun another, which nothing would end.
	resumed := func() bool { return l.speaking && l.seen[speechStarted] > t.paused }
	for r.outcome == nil {
		progress := r.progress
		if err := l.await(ctx, l.patience.answer, func() bool { return r.progress != progress || resumed() || nothingSaid() }); err != nil {
			return err
		}
		if nothingSaid() {
			return session.ErrNoSpeech
		}
		if resumed() {
			t.paused = l.seen[speechStarted]
			l.sendPause()
		}
	}
	switch outcome := r.outcome; {
	case outcome.Status == "completed", outcome.Status == "incomplete" && r.shown:
		return nil
	case outcome.Status == "cancelled":
		return &fault{broken, "the service cancelled the answer"}
	default:
		cause := outcome.Details.Error
		return l.service.complained(complaint{cause.Type, cause.Code + outcome.Details.Reason, cause.Message, outcome.Status}, rejected)
	}
}
