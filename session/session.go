package session

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/approval"
	"qwenaudio/internal/queue"
	"qwenaudio/internal/usage"
	"qwenaudio/session/tools"
)

// A Client is one party to a conversation, with the world that its turns run in.
type Client struct {
	// Send must not wait.
	Send         func(api.Event)
	Voice        Voice
	Provider     string
	Instructions func() string
	Tools        func(context.Context) tools.Set
	Directory    string
	// Names is for Turn.Names.
	Names func() []string
	// Used records a call of a model.
	Used func(model string, tokens usage.Tokens)
	// Sounded, if set, records a turn's audio time.
	Sounded func(model string, audio usage.AudioTime)
	// NextNotice, if set, is asked at every pause for something to tell the user, or only for a question. It must not wait.
	NextNotice func(onlyQuestions bool) *Notice
	// SpareVoice is another like Voice, for summaries while that one never stops listening.
	SpareVoice func() Voice
	// Summarised, if set, is given each summary of the conversation.
	Summarised func(summary string)
	// Silent clients take no sound.
	Silent bool
	// Receipts means that the client tells what its speaker is doing.
	Receipts bool
	// Continuous clients stream their microphone without marking turns. Once joined, only the session's goroutine may look.
	Continuous bool
	// Recognise finds the words of a short clip on this machine, or says why it cannot. likely are words to expect.
	Recognise func(ctx context.Context, pcm []int16, likely []string) (string, error)
	// SleepAfter is the quiet spell after which a hands-free client sleeps, until one of the WakePhrases; 0 is never.
	SleepAfter  time.Duration
	WakePhrases []string
	// Unstored clients' turns stay off the disk.
	Unstored bool

	// These belong to the session's goroutine.
	joined      context.Context
	greeted     bool // its voice has got ready
	described   Description
	summarising *summarising
	outcomes    []*toolRun   // that the model has yet to tell of
	unavailable bool         // it was last told that its voice is
	staged      []Attachment // for its next spoken turn
	halfSample  []byte       // of audio that was split inside a sample
	listening   *listening   // nil unless it is streaming
	sleeps      bool         // it chose hands-free, and so knows how to wake
	asleep      bool         // so its audio goes to no voice
	quiet       bool         // its hands-free turns are answered in text
	failed      *turn        // its last turn, if that could be retried
}

// A Session is one conversation. Its methods only queue work for its owner
// goroutine, which alone touches the fields, so none of them waits.
type Session struct {
	work   *queue.Queue[func()]
	closed chan struct{}
	log    *slog.Logger
	desk   *approval.Desk

	clients []*Client
	past    history
	journal *journal
	// storeFailed keeps a full disk from being reported at every sentence.
	storeFailed bool

	current     *turn               // being heard or answered
	sounding    *turn               // its speech may still be playing
	silenced    *turn               // the last to be cut off, whose receipt may still come
	unfinal     *turn               // hands-free, and open to more speech
	noticed     *turn               // a Notice that is being given
	awaiting    map[string]*toolRun // by the request that they wait on
	closing     bool
	hushedUntil time.Time       // no Notice begins before
	lastRun     <-chan struct{} // closes when the newest turn's voice has returned
	state       string
}

// Open starts the conversation named id, going on from what dir stores of it.
func Open(dir, id string, desk *approval.Desk, log *slog.Logger) (*Session, error) {
	if err := CheckID(id); err != nil {
		return nil, err
	}
	s := &Session{
		work: queue.New[func()](), closed: make(chan struct{}), log: log.With("sessionId", id), desk: desk,
		awaiting: map[string]*toolRun{}, lastRun: alreadyClosed(), state: api.Idle,
	}
	var err error
	if s.journal, err = openJournal(dir, id, &s.past); err != nil {
		return nil, err
	}
	go func() {
		defer close(s.closed)
		for step := range s.work.All(context.Background()) {
			step()
			s.giveNotice()
			for _, client := range s.clients {
				s.attend(client)
			}
			s.publishState()
		}
	}()
	return s, nil
}

// Close interrupts what is going on, waits until it is stored, and returns the whole conversation.
func (s *Session) Close() []Exchange {
	s.work.Push(func() {
		s.closing = true
		s.makeWay()
	})
	s.work.Close()
	<-s.closed
	return s.past.exchanges
}

// Join adds a client, sends it the conversation so far, and readies its voice until ctx is done.
func (s *Session) Join(ctx context.Context, client *Client) {
	s.work.Push(func() {
		s.clients = append(s.clients, client)
		inProgress := ""
		if s.current != nil {
			inProgress = s.current.id
		}
		if messages := messagesOf(s.past.exchanges[s.past.cleared:], inProgress); len(messages) > 0 {
			client.Send(api.Event{Type: api.History, Messages: messages})
		}
		client.joined = ctx
		client.tell(api.Connecting, nil)
		s.ready(client)
	})
}

// Leave removes a client, and ends its turn. A summary that its voice is writing goes on: the result closes when the voice is free.
func (s *Session) Leave(client *Client) <-chan struct{} {
	free := make(chan struct{})
	s.work.Push(func() {
		s.withdraw(client)
		go func(work *summarising) {
			if work != nil {
				<-work.done
			}
			close(free)
		}(client.summarising)
		s.clients = slices.DeleteFunc(s.clients, func(other *Client) bool { return other == client })
	})
	return free
}

// Withdraw ends the client's turn, if it has one, and leaves others' alone.
func (s *Session) Withdraw(client *Client) { s.work.Push(func() { s.withdraw(client) }) }

func (s *Session) withdraw(client *Client) {
	if s.current.isFrom(client) {
		s.stopTurn()
	}
	if s.sounding.isFrom(client) {
		s.stopSound()
	}
	s.deafen(client)
}

// Handle acts on one event of a client. Events that do not concern a conversation are ignored.
func (s *Session) Handle(client *Client, event api.Event) {
	s.work.Push(func() {
		switch event.Type {
		case api.InputStart:
			s.startRecording(client, event)
		case api.AudioAppend:
			s.appendAudio(client, event.Audio)
		case api.InputCommit:
			if s.current.isFrom(client) {
				s.current.commit()
			}
		case api.InputCancel:
			if s.current.isFrom(client) && s.current.audio != nil {
				s.stopTurn()
			}
		case api.InputMute:
			if s.stopListening(client); s.current.isFrom(client) {
				s.current.commit()
			}
		case api.HandsFreeOn:
			client.Continuous, client.sleeps = true, true
			go client.loadRecogniser() // the first remark is not to wait for it
		case api.HandsFreeOff:
			client.Continuous, client.sleeps, client.asleep = false, false, false
			s.stopListening(client)
		case api.Sleep:
			s.sleep(client)
		case api.Wake:
			s.rouse(client)
		case api.Presence:
			if client.quiet != event.Silent {
				client.quiet = event.Silent
				s.relisten(client)
			}
		case api.InputMessage, api.TextMessage:
			s.startTyped(client, event)
		case api.InputParts:
			s.stage(client, event)
		case api.InputRetry:
			s.retry(client, event)
		case api.Interrupt:
			s.interrupt()
			s.hush()
		case api.ConversationClear:
			s.clear(client)
		case api.ConversationCompact:
			s.summarise(client, forUser)
		case api.ConversationEnd:
			s.summarise(client, forTheNote)
		case api.ConversationInspect:
			client.Send(s.context(client, api.Inspected))
		case api.PlaybackStarted, api.PlaybackEnded, api.PlaybackCancelled:
			s.takeReceipt(client, event)
		}
	})
}

func (s *Session) broadcast(event api.Event) {
	for _, client := range s.clients {
		client.Send(event)
	}
}

// publishState derives the state from the turns, so that it cannot drift from them.
func (s *Session) publishState() {
	state, of := api.Idle, &turn{}
	switch {
	case s.sounding != nil && s.sounding.playing:
		state, of = api.Speaking, s.sounding
	case s.current != nil && s.current.announced && s.current.recording:
		state, of = api.Listening, s.current
	case s.current != nil && s.current.announced:
		state, of = api.Processing, s.current
	case s.sounding != nil:
		state, of = api.Processing, s.sounding
	}
	if state != s.state {
		s.state = state
		event := api.Event{Type: api.VoiceState, State: state, TurnID: of.id}
		if state != api.Idle {
			event.Origin = of.event(event).Origin
		}
		s.broadcast(event)
	}
}

// remember changes the history, and stores the change.
func (s *Session) remember(t *turn, change record) {
	if t.reopened {
		return
	}
	change.TurnID = t.id
	if change.Kind == userSaid || change.Kind == programSaid {
		change.At = time.Now().UnixMilli()
	}
	if change.Kind == answerCut {
		change.SoundMs = t.spoken * 1000 / api.OutputRate
	}
	var err error
	change.Attachments, err = s.journal.keep(change.Attachments, !t.client.Unstored)
	s.checkStored(t, err)
	if s.past.apply(change); t == s.unfinal {
		t.unstored = append(t.unstored, change)
	} else {
		s.store(t, change)
	}
}

func (s *Session) store(t *turn, change record) {
	if t.client.Unstored {
		return
	}
	if !s.journal.started {
		s.journal.header.Directory = t.client.Directory
	}
	s.checkStored(t, s.journal.add(change))
}

func (s *Session) checkStored(t *turn, err error) {
	if err != nil && !s.storeFailed {
		s.log.Error("conversation.store_failed", "message", err)
		t.client.Send(api.Event{Type: api.Warning, Message: "this conversation is not being stored: " + err.Error()})
	}
	s.storeFailed = s.storeFailed || err != nil
}
