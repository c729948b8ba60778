package session

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/internal/queue"
)

const maxTurnIDBytes = 80

func (s *Session) newTurn(client *Client, event api.Event, attachments []Attachment) *turn {
	id := event.TurnID
	if id == "" || len(id) > maxTurnIDBytes || strings.Contains(id, "\n") || s.past.find(id) != nil {
		id = "turn_" + strings.ReplaceAll(uuid.NewString(), "-", "")
	}
	return &turn{
		id: id, client: client, joined: client.joined, silent: event.Silent || client.Silent, attachments: attachments,
		worded: make(chan struct{}), final: alreadyClosed(), began: time.Now(), released: time.Now(),
	}
}

// refuse answers a request that begins no turn.
func refuse(client *Client, event api.Event, reason error) {
	client.Send(Failure(reason, event.TurnID))
	client.Send(api.Event{Type: api.TurnDone, TurnID: event.TurnID})
}

func (s *Session) startTyped(client *Client, event api.Event) {
	text, attachments, err := unpack(event.Parts)
	switch text = strings.TrimSpace(cmp.Or(text, event.Text)); {
	case err != nil:
		refuse(client, event, err)
	case text == "" && len(attachments) == 0:
		refuse(client, event, errors.New("the message is empty"))
	case utf8.RuneCountInString(text) > api.MaxTextRunes:
		refuse(client, event, fmt.Errorf("the message is over the limit of %d characters", api.MaxTextRunes))
	case s.current != nil && s.current.client != client && s.current.recording && s.current.announced:
		refuse(client, event, errors.New("someone is speaking in this conversation, in another window: try again when they have finished"))
	default:
		s.ask(s.newTurn(client, event, attachments), text)
	}
}

// makeWay ends the turn before, and its sound, so that the next one's history has it as it was heard.
func (s *Session) makeWay() {
	s.stopTurn()
	s.stopSound()
	s.finalise()
}

func (s *Session) ask(t *turn, text string) {
	s.makeWay()
	s.run(t, Turn{Text: text})
	s.announce(t)
	s.hear(t, text)
}

func (s *Session) stage(client *Client, event api.Event) {
	var err error
	if _, client.staged, err = unpack(event.Parts); err != nil {
		client.Send(Failure(err, ""))
	}
	s.relisten(client)
}

func (s *Session) startRecording(client *Client, event api.Event) {
	// Someone who lets go and at once holds the key again is going on, not starting over.
	var earlier [][]int16
	client.halfSample = nil
	if s.current.isFrom(client) && !s.current.asked && s.current.dictated == event.Dictate {
		earlier = s.current.unheard
		if l := client.listening; s.current.handsFree && s.current.announced && l != nil {
			earlier = [][]int16{l.tape.Audio(l.from, l.tape.End())}
		}
	}
	t := s.newTurn(client, event, client.staged)
	if t.dictated = event.Dictate; t.dictated {
		t.attachments = nil
	}
	s.recordAfter(t, earlier)
}

func (s *Session) recordAfter(t *turn, earlier [][]int16) {
	s.rouse(t.client)
	s.makeWay()
	s.deafen(t.client)
	s.listen(t, 0)
	s.announce(t)
	for _, pcm := range earlier {
		t.record(pcm)
	}
}

func (s *Session) listen(t *turn, endAfter time.Duration) {
	t.audio, t.recording = queue.New[[]int16](), true
	s.run(t, Turn{EndAfter: endAfter})
}

func (s *Session) appendAudio(client *Client, pcm []byte) {
	if len(client.halfSample) > 0 {
		pcm = append(client.halfSample, pcm...)
	}
	client.halfSample = slices.Clone(pcm[len(pcm)&^1:])
	switch t := s.current; {
	case t.isFrom(client) && t.recording && !t.handsFree:
		t.record(audio.Samples(pcm))
	case client.Continuous:
		s.overhear(client, audio.Samples(pcm))
	}
}

// retry asks the failed question again, in its recording if its words never came.
// What the failed turn did stays in the history, so that no tool runs twice.
func (s *Session) retry(client *Client, event api.Event) {
	failed := client.failed
	if failed == nil || !failed.heard && len(failed.unheard) == 0 {
		refuse(client, event, errors.New("there is nothing to retry"))
		return
	}
	if t := s.newTurn(client, event, failed.attachments); failed.heard {
		s.ask(t, failed.words)
	} else {
		s.recordAfter(t, failed.unheard)
		t.commit()
	}
}
