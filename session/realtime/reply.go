package realtime

import (
	"cmp"
	"context"
	"encoding/base64"
	"slices"
	"strings"

	"qwenaudio/audio"
	"qwenaudio/session"
)

// A reply is one response of the model, from when it is expected.
type reply struct {
	turn  context.Context // once this is done, nothing more is passed on
	muted bool            // likewise
	held  *heldTurn

	requested bool // by us, or begun by the service
	progress  int  // counts its frames
	shown     bool // the user has had some of it
	streamed  bool // its text comes in deltas
	oddByte   []byte
	callNames map[string]string // by item, from when a call is begun
	calls     []session.Call    // to be trusted only if it completes
	outcome   *response
}

func newReply(turn context.Context, held *heldTurn) *reply {
	return &reply{turn: turn, held: held, callNames: map[string]string{}}
}

// follow acts on a frame that may be part of a response.
func (l *link) follow(frame serverFrame) error {
	id := cmp.Or(frame.ResponseID, frame.Response.ID)
	if frame.Type == responseCreated {
		delete(l.finished, id)
	}
	if !strings.HasPrefix(frame.Type, "response.") || l.finished[id] {
		return nil
	}
	r := l.reply
	if r == nil || r.outcome != nil {
		return &fault{broken, "it answered unasked"}
	}
	r.requested = true
	r.progress++
	l.hearing.seal()
	switch frame.Type {
	case outputAdded:
		r.begin(frame)
	case audioGrew:
		r.speak(l.reporter, frame)
	case textGrew:
		r.streamed = true
		r.write(l.reporter, frame.Delta)
	case textDone:
		// Some releases of speech-to-speech send each sentence this way, and no deltas.
		if text := cmp.Or(frame.Transcript, frame.Text); !r.streamed && text != "" {
			r.write(l.reporter, text+" ")
		}
	case argumentsDone:
		if !slices.ContainsFunc(r.calls, func(call session.Call) bool { return call.ID == frame.CallID }) {
			name := cmp.Or(frame.Name, r.callNames[frame.ItemID])
			r.calls = append(r.calls, session.Call{ID: frame.CallID, Name: name, Arguments: cmp.Or(strings.TrimSpace(frame.Arguments), "{}")})
		}
	case responseDone:
		l.finish(frame.Response)
	}
	if l.hearing != nil && (r.shown || r.calling()) {
		l.owed = l.hearing
	}
	return nil
}

func (l *link) finish(outcome response) {
	outcome.Status = cmp.Or(outcome.Status, "completed")
	if outcome.ID != "" {
		l.finished[outcome.ID] = true
	}
	if outcome.Usage != nil {
		l.reporter.Used(l.service.modelName(), outcome.Usage.tokens())
	}
	if r := l.reply; outcome.Details.Reason == "turn_detected" && !r.shown && !r.calling() {
		// The user went on speaking, and the service will answer it all.
		r.requested, r.streamed = false, false
	} else {
		r.outcome = &outcome
	}
}

func (r *reply) wanted() bool { return !r.muted && r.turn.Err() == nil }

func (r *reply) calling() bool { return len(r.callNames)+len(r.calls) > 0 }

func (r *reply) begin(frame serverFrame) {
	switch frame.Item.Type {
	case messageItem:
		r.held.answer(frame.Item.ID)
	case callItem:
		r.callNames[frame.Item.ID] = frame.Item.Name
	}
}

func (r *reply) speak(to session.Reporter, frame serverFrame) {
	sound, err := base64.StdEncoding.AppendDecode(r.oddByte, []byte(frame.Delta))
	if err != nil {
		return
	}
	whole := len(sound) &^ 1
	r.oddByte = slices.Clone(sound[whole:])
	r.held.answer(frame.ItemID).samples += whole / 2
	if whole > 0 && r.wanted() {
		r.shown = true
		to.Speak(audio.Samples(sound[:whole]))
	}
}

func (r *reply) write(to session.Reporter, text string) {
	if text != "" && r.wanted() {
		r.shown = true
		to.Write(text)
	}
}
