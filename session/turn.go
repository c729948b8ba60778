package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/internal/queue"
)

const (
	// endOfSpeech is the pause that ends a turn in continuous audio.
	endOfSpeech    = 800 * time.Millisecond
	maxTurnSamples = api.MaxTurnSeconds * api.InputRate
	maxTurnIDBytes = 80
)

// A turn goes from recording (if spoken), through heard and answering, to ended.
// Only the session's goroutine touches it.
type turn struct {
	id     string
	client *Client
	silent bool
	cancel context.CancelFunc

	audio   *queue.Queue[[]int16] // nil if typed
	unheard [][]int16             // the recording, kept until its words are known
	samples int

	announced bool // clients know of it; in continuous audio, not before speech begins
	recording bool
	heard     bool
	answering bool
	spoke     bool
	playing   bool
	calls     int

	released time.Time // when the user finished asking
	timings  []any     // for the log
}

func (t *turn) isFrom(client *Client) bool { return t != nil && t.client == client }

func (t *turn) responseID() string { return "resp_" + t.id }

// event stamps an event as part of the turn's answer.
func (t *turn) event(event api.Event) api.Event {
	event.TurnID, event.ResponseID, event.Origin = t.id, t.responseID(), "model"
	return event
}

// mark notes for the log how long after the question a stage was reached.
func (t *turn) mark(stage string) {
	t.timings = append(t.timings, stage, time.Since(t.released).Milliseconds())
}

func (t *turn) record(pcm []int16) {
	t.audio.Push(pcm)
	if !t.client.Continuous {
		t.unheard = append(t.unheard, pcm)
	}
	if t.samples += len(pcm); t.samples >= maxTurnSamples {
		t.commit()
	}
}

func (t *turn) commit() {
	if t.recording {
		t.recording, t.released = false, time.Now()
		t.audio.Close()
	}
}

func (s *Session) newTurn(client *Client, event api.Event) *turn {
	id := event.TurnID
	if id == "" || len(id) > maxTurnIDBytes || strings.Contains(id, "\n") || s.past.find(id) != nil {
		id = "turn_" + strings.ReplaceAll(uuid.NewString(), "-", "")
	}
	return &turn{id: id, client: client, silent: event.Silent || client.Silent, released: time.Now()}
}

func (s *Session) startTyped(client *Client, event api.Event) {
	text, err := typedText(event)
	if err != nil {
		client.Send(api.Event{Type: api.Error, TurnID: event.TurnID, Message: err.Error()})
		client.Send(api.Event{Type: api.TurnDone, TurnID: event.TurnID})
		return
	}
	s.stopTurn()
	t := s.newTurn(client, event)
	s.run(t, Turn{Text: text})
	s.announce(t)
	s.hear(t, text)
}

func typedText(event api.Event) (string, error) {
	var texts []string
	for _, part := range event.Parts {
		if part.Type != "text" {
			return "", fmt.Errorf("a message can hold only text, not a part of type %q", part.Type)
		}
		texts = append(texts, part.Text)
	}
	text := strings.TrimSpace(cmp.Or(strings.Join(texts, "\n"), event.Text))
	if text == "" {
		return "", errors.New("the message is empty")
	}
	if utf8.RuneCountInString(text) > api.MaxTextRunes {
		return "", fmt.Errorf("the message is over the limit of %d characters", api.MaxTextRunes)
	}
	return text, nil
}

func (s *Session) startRecording(client *Client, event api.Event) {
	// Someone who lets go and at once holds the key again is going on, not starting over.
	var earlier [][]int16
	if s.current.isFrom(client) {
		earlier = s.current.unheard
	}
	s.stopTurn()
	t := s.listen(client, event, 0)
	s.announce(t)
	for _, pcm := range earlier {
		t.record(pcm)
	}
}

func (s *Session) listen(client *Client, event api.Event, endAfter time.Duration) *turn {
	t := s.newTurn(client, event)
	t.audio, t.recording = queue.New[[]int16](), true
	s.run(t, Turn{EndAfter: endAfter})
	return t
}

func (s *Session) appendAudio(client *Client, pcm []byte) {
	if s.current == nil && client.Continuous {
		s.listen(client, api.Event{}, endOfSpeech)
	}
	if s.current.isFrom(client) && s.current.recording {
		s.current.record(audio.Samples(pcm))
	}
}

// announce shows the turn to the clients, and silences the one before.
func (s *Session) announce(t *turn) {
	if !t.announced {
		t.announced = true
		s.stopSound(api.UserInterruption)
		s.broadcast(api.Event{Type: api.TurnStarted, TurnID: t.id})
	}
}

// run makes t the current turn, and has its client's voice take it.
func (s *Session) run(t *turn, request Turn) {
	ctx, cancel := context.WithCancel(context.Background())
	previous, done := s.lastRun, make(chan struct{})
	t.cancel, s.current, s.lastRun = cancel, t, done
	request.ID, request.Tools, request.Silent, request.Reporter = t.id, t.client.Tools, t.silent, reporter{s, t}
	if t.audio != nil {
		request.Audio = stream(ctx, t.audio)
	}
	request.History = s.past.before(t.id)
	go func() {
		defer close(done)
		<-previous // a voice takes one turn at a time
		if ctx.Err() != nil {
			return
		}
		request.Instructions = t.client.Instructions()
		err := t.client.Voice.Run(ctx, request)
		reporter{s, t}.do(func() { s.finish(t, err) })
	}()
}

func stream(ctx context.Context, chunks *queue.Queue[[]int16]) <-chan []int16 {
	out := make(chan []int16, 256)
	go func() {
		for pcm := range chunks.All(ctx) {
			select {
			case out <- pcm:
			case <-ctx.Done():
			}
		}
		if ctx.Err() == nil { // closing would read as "answer this"
			close(out)
		}
	}()
	return out
}

func (s *Session) hear(t *turn, text string) {
	t.commit()
	t.heard, t.unheard = true, nil
	t.mark("heardMs")
	s.remember(t, record{Kind: userSaid, Text: text})
	s.broadcast(api.Event{Type: api.TranscriptFinal, Role: api.User, Content: text, TurnID: t.id})
}

// finish ends the current turn as its voice left it.
func (s *Session) finish(t *turn, err error) {
	switch {
	case err == nil:
		s.remember(t, record{Kind: answerDone})
		s.log.Info("turn.done", append(t.timings, "turnId", t.id)...)
		s.end(t, "")
	case errors.Is(err, ErrNoSpeech):
		s.end(t, api.NoSpeech)
	case !t.announced:
		// Continuous audio would start the failing turn again with every chunk, so it stays, deaf, until the client acts.
		t.recording = false
		t.client.Send(Failure(err, ""))
	default:
		s.log.Warn("turn.failed", "turnId", t.id, "message", err)
		s.broadcast(Failure(err, t.id))
		if t.heard {
			s.remember(t, record{Kind: answerCut})
		}
		s.end(t, api.Failed)
	}
}

// interrupt stops the current turn and its sound. A running tool goes on.
func (s *Session) interrupt() {
	s.stopTurn()
	s.stopSound(api.UserInterruption)
}

func (s *Session) stopTurn() {
	t := s.current
	if t == nil {
		return
	}
	if t.heard {
		s.remember(t, record{Kind: answerCut})
		s.broadcast(t.event(api.Event{Type: api.ResponseInterrupted}))
	}
	s.end(t, api.Cancelled)
}

// end sends the turn's last events; reason says why, if no words were heard.
func (s *Session) end(t *turn, reason string) {
	t.cancel()
	t.recording, s.current = false, nil
	if !t.announced {
		return
	}
	if !t.heard {
		s.broadcast(api.Event{Type: api.TranscriptDiscard, Role: api.User, TurnID: t.id, Reason: reason})
	}
	if t.answering {
		s.broadcast(t.event(api.Event{Type: api.TranscriptFinal, Role: api.Assistant, Content: s.past.find(t.id).Answer()}))
		s.broadcast(t.event(api.Event{Type: api.AudioDone}))
	}
	s.broadcast(api.Event{Type: api.TurnDone, TurnID: t.id})
}
