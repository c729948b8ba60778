package session

import (
	"context"
	"errors"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/queue"
	"qwenaudio/session/tools"
)

const maxTurnSamples = api.MaxTurnSeconds * api.InputRate

// A turn goes from recording (if spoken), through heard and answering, to ended.
// Only the session's goroutine touches it.
type turn struct {
	id     string
	client *Client
	silent bool
	// A dictated turn only gives its words to its client.
	dictated bool
	cancel   context.CancelFunc
	joined   context.Context // ends when its client leaves
	notice   *Notice         // nil if the user began it

	// A hands-free turn's end is a guess. Until final closes, it can be reopened, no tool runs, and its records are held back.
	handsFree  bool
	final      chan struct{}
	reopened   bool
	reopenings int // that led to it
	unstored   []record

	tools       tools.Set // set before its voice runs
	view        *tools.Turn
	runs        []*toolRun
	readOutside bool // the model has, since the user last spoke

	words       string        // typed, or heard
	worded      chan struct{} // closes once words is final
	attachments []Attachment
	audio       *queue.Queue[[]int16] // nil if typed
	unheard     [][]int16             // the recording, kept until its words are known
	samples     int

	announced   bool // clients know of it; in continuous audio, not before speech begins
	speechBegan bool // by its voice's word
	recording   bool
	heard       bool // its words are known
	asked       bool // it is in the history: heard, or answered without
	answering   bool
	spoken      int // samples of the answer
	playing     bool
	unplayed    bool // its sound was dropped before it began
	receiptDue  *time.Timer
	heardMs     int  // of the answer, by the speaker's receipt
	waiting     bool // for its voice's link to come back

	began      time.Time
	released   time.Time // when the user finished asking
	playedFrom time.Time // when its sound began
	timings    []any     // for the log
}

func (t *turn) isFrom(client *Client) bool { return t != nil && t.client == client }

func (t *turn) responseID() string { return "resp_" + t.id }

// event stamps an event as part of the turn's answer.
func (t *turn) event(event api.Event) api.Event {
	event.TurnID, event.ResponseID, event.Origin = t.id, t.responseID(), api.FromModel
	if t.notice != nil {
		event.Origin, event.TaskIDs = t.notice.Origin, t.notice.TaskIDs
	}
	if len(event.TaskIDs) > 0 {
		event.TaskID = event.TaskIDs[0]
	}
	return event
}

func (t *turn) record(pcm []int16) {
	t.audio.Push(pcm)
	if !t.handsFree {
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

// announce shows the turn to the clients, and silences the one before.
func (s *Session) announce(t *turn) {
	if !t.announced {
		t.announced = true
		s.stopSound()
		s.show(t, t.event(api.Event{Type: api.TurnStarted}))
	}
}

// show sends an event of a turn to those whom it concerns.
func (s *Session) show(t *turn, event api.Event) {
	if event.Dictate, event.HandsFree = t.dictated, t.handsFree; t.dictated {
		t.client.Send(event)
	} else {
		s.broadcast(event)
	}
}

// run makes t the current turn, and has its client's voice take it.
func (s *Session) run(t *turn, request Turn) {
	ctx, cancel := context.WithCancel(context.Background())
	previous, summary, done := s.lastRun, s.lastRun, make(chan struct{})
	if work := t.client.summarising; work != nil && !work.onSpare {
		summary = work.stop()
	}
	t.cancel, s.current, s.lastRun = cancel, t, done
	request.ID, request.Silent, request.Reporter = t.id, t.silent, reporter{s, t}
	t.readOutside = t.readOutside || hasExcerpt(t.attachments)
	request.Attachments, request.Scripted = t.attachments, !t.client.Receipts
	if t.notice == nil {
		t.client.failed = nil
	}
	if t.audio != nil {
		request.Audio = stream(ctx, t.audio)
	}
	request.HearOnly, request.Names = t.dictated, t.client.Names
	if t.handsFree {
		request.WakePhrases, request.Patient = t.client.WakePhrases, t.reopenings == mostReopenings
	}
	request.History = s.past.before(t.id)
	go func() {
		defer close(done)
		<-previous // a voice takes one turn at a time
		<-summary
		if ctx.Err() != nil {
			return
		}
		request.Instructions, t.tools = t.client.Instructions(), t.client.Tools(ctx)
		request.Tools = t.tools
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
	t.heard, t.words, t.unheard = true, text, nil
	close(t.worded)
	if t.mark("heardMs"); s.current != t {
		s.log.Info("turn.heard_late", "turnId", t.id, "heardMs", t.elapsedMs())
	}
	if !t.dictated {
		s.enter(t)
	}
	s.show(t, api.Event{Type: api.TranscriptFinal, Role: api.User, Content: text, TurnID: t.id, Attachments: attachmentNames(t.attachments)})
}

// enter puts the question in the history, as far as it is known.
func (s *Session) enter(t *turn) {
	if t.audio != nil && !t.asked {
		t.client.staged = nil
	}
	t.asked = true
	s.remember(t, record{Kind: userSaid, Text: t.words, Attachments: t.attachments})
}

// finish ends the current turn as its voice left it.
func (s *Session) finish(t *turn, err error) {
	switch {
	case err == nil:
		if t.asked {
			s.remember(t, record{Kind: answerDone})
			s.prepare(t.client)
		}
		s.log.Info("turn.done", t.summary()...)
		s.end(t, api.NoSpeech)
		s.compactIfFull(t.client)
	case errors.Is(err, ErrNoSpeech):
		s.end(t, api.NoSpeech)
	case !t.announced:
		// Continuous audio would start the failing turn again with every chunk, so it stays, deaf, until the client acts.
		t.recording = false
		t.client.Send(Failure(err, ""))
	default:
		s.log.Warn("turn.failed", append(t.summary(), "message", Headline(err))...)
		s.show(t, Failure(err, t.id))
		if t.asked {
			s.remember(t, record{Kind: answerCut, HeardMs: t.spoken * 1000 / api.OutputRate}) // what was sent plays out
		}
		if t.asked && (!t.answering || errors.Is(err, ErrFiltered)) {
			s.remember(t, record{Kind: questionVoid})
		}
		if t.notice == nil && !t.dictated {
			t.client.failed = t
		}
		s.end(t, api.Failed)
	}
	s.followVoice(t, err)
}

// interrupt stops the current turn and its sound. A running tool goes on.
func (s *Session) interrupt() {
	if t := s.current; t != nil && t.asked && !t.answering {
		s.remember(t, record{Kind: questionVoid})
	}
	s.makeWay()
}

func (s *Session) stopTurn() {
	t := s.current
	if t == nil {
		return
	}
	if t.asked {
		s.log.Info("turn.interrupted", t.summary()...)
		s.remember(t, record{Kind: answerCut, HeardMs: t.heardMs})
		s.broadcast(t.event(api.Event{Type: api.ResponseInterrupted}))
	}
	s.end(t, api.Cancelled)
	s.followVoice(t, context.Canceled)
}

// end sends the turn's last events; reason says why, if no words were heard.
func (s *Session) end(t *turn, reason string) {
	t.cancel()
	t.recording, s.current = false, nil
	t.countAudio()
	if s.sounding == t {
		s.awaitReceipt(t)
	}
	if !t.announced {
		return
	}
	if t.reopened {
		reason = api.Reopened
	} else if t.asked {
		reason = api.Untranscribed
	}
	if !t.heard || t.reopened {
		s.show(t, api.Event{Type: api.TranscriptDiscard, Role: api.User, TurnID: t.id, Reason: reason})
	}
	if t.answering && !t.reopened {
		exchange := s.past.find(t.id)
		s.broadcast(t.event(api.Event{Type: api.TranscriptFinal, Role: api.Assistant, Content: exchange.Answer(), Citations: exchange.Sources}))
		s.broadcast(t.event(api.Event{Type: api.AudioDone}))
	}
	s.show(t, api.Event{Type: api.TurnDone, TurnID: t.id})
}
