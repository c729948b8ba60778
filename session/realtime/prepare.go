package realtime

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/session"
)

// longerThanAnyPause keeps a service that always detects from ending a turn while the key is held.
const longerThanAnyPause = api.MaxTurnSeconds * time.Second

// handsFreePause is short, since speech that resumes reopens the turn.
const handsFreePause = 500 * time.Millisecond

// prepare leaves the Voice with a link that is set up for the turn, and holds its history.
func (t *turn) prepare(ctx context.Context) error {
	v := t.voice
	t.stage = unsure
	if v.link != nil && !t.suits(ctx, v.link) {
		v.hangUp()
	}
	fresh := v.link == nil
	if fresh {
		if err := t.connect(ctx); err != nil {
			return err
		}
	}
	l := v.link
	if err := l.configure(ctx, t.setup(l)); err != nil {
		return err
	}
	missing := t.History[len(l.held):]
	if err := t.tellHistory(ctx, missing, fresh); err != nil {
		return err
	}
	l.hold(missing)
	v.setConnected(true)
	if t.waiting {
		t.waiting = false
		t.Reconnecting(false)
	}
	return nil
}

// suits reports whether a link from earlier can take the turn, mending it if need be.
func (t *turn) suits(ctx context.Context, l *link) bool {
	l.probe()
	switch {
	case l.nearCap(), l.service.LocksTurnMode && l.uploaded > 0 && t.endAfter(l) != l.setup.endAfter:
		return false
	case t.voice.replayForm == asInstructions && len(t.History) > len(l.held):
		return false
	}
	return l.reconcile(ctx, t.History)
}

func (t *turn) connect(ctx context.Context) error {
	v := t.voice
	l, err := dial(ctx, v.service, v.waits)
	if err != nil {
		return err
	}
	v.link = l
	if v.replayForm == asInstructions {
		l.preamble = fold(t.replay(t.History))
		l.hold(t.History)
	}
	err = l.await(ctx, v.waits.ack, func() bool { return l.seen[sessionCreated] > 0 })
	if err == nil {
		err = l.configure(ctx, t.setup(l))
	}
	if kindOf(err) == rejected {
		return &fault{badSetup, err.Error()}
	}
	return err
}

func (l *link) configure(ctx context.Context, want setup) error {
	if l.setup != nil && reflect.DeepEqual(*l.setup, want) {
		return nil
	}
	update := l.service.sessionUpdate(l.setup, want)
	l.setup = &want
	if l.service.SilentUpdates {
		l.send(update)
		return nil
	}
	return l.request(ctx, l.patience.ack, sessionUpdated, update)
}

func (t *turn) setup(l *link) setup {
	sections := []string{t.Instructions, l.preamble}
	if len(t.done) > 0 {
		sections = append(sections, "For the user's next message these calls have been made already. Use their results, and do not repeat them:")
		for _, call := range t.done {
			sections = append(sections, callInWords(call))
		}
	}
	want := setup{instructions: joinSections(append(sections, t.aside)...), silent: t.Silent, endAfter: t.endAfter(l)}
	for _, tool := range t.Tools {
		want.tools = append(want.tools, function{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters})
	}
	return want
}

func joinSections(sections ...string) string {
	return strings.Join(slices.DeleteFunc(sections, func(section string) bool { return section == "" }), "\n\n")
}

// endAfter is the turn detection that the turn needs.
func (t *turn) endAfter(l *link) time.Duration {
	switch {
	case t.Patient:
		return t.EndAfter
	case t.EndAfter > 0:
		return handsFreePause
	case t.Audio == nil && !t.needsCarrier() && l.setup != nil:
		return l.setup.endAfter // typing works in any mode
	case l.service.AlwaysDetects:
		return longerThanAnyPause
	}
	return 0
}

// tellHistory replays exchanges. If a new link will not take them, the next is given a plainer form.
func (t *turn) tellHistory(ctx context.Context, exchanges []session.Exchange, fresh bool) error {
	v, items := t.voice, t.replay(exchanges)
	err := v.link.add(ctx, v.waits.ack, items...)
	if kind := kindOf(err); !fresh || kind != rejected && kind != stalled {
		return err
	}
	v.replayForm = asInstructions
	if slices.ContainsFunc(items, func(it item) bool { return it.Type == callItem }) {
		v.replayForm = asMessages
	}
	return &fault{adapted, "the history was not taken: " + err.Error()}
}

func (t *turn) replay(exchanges []session.Exchange) []item {
	v := t.voice
	exchanges = slices.Clone(exchanges)
	for i, exchange := range exchanges {
		if exchange.User == "" && exchange.TurnID == v.lastHeard.turnID {
			exchanges[i].User = v.lastHeard.text // they came after this turn began
		}
	}
	return replay(exchanges, v.service.KeepsTurns, v.replayForm)
}
