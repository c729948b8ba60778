// Package wire joins the gateway to the sound card. Audio crosses it in both
// directions without waiting for the screen, which is told the rest as News.
package wire

import (
	"context"
	"slices"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/api"
	"qwenaudio/internal/queue"
)

const (
	firstRetry = 250 * time.Millisecond
	lastRetry  = 15 * time.Second
)

// A Link is one connection to the gateway.
type Link interface {
	// Send queues an event. It never blocks, and is safe from any goroutine.
	Send(api.Event)
	Receive() (api.Event, error)
	// Close ends a Receive in progress.
	Close() error
}

// A Dialer opens a Link to a conversation.
type Dialer func(ctx context.Context, sessionID string) (Link, error)

// News is what happened since the screen last asked, in order. Each item is an api.Event, Up, Dropped, Unreachable or Panic.
type News []tea.Msg

type (
	// Up says that a link has opened.
	Up struct{}
	// Dropped says that the link broke. Another is being dialled, and will be sent the open Recording, if any.
	Dropped struct{ Recording string }
	// Unreachable says that a dial failed. It will be tried again.
	Unreachable struct{ Err error }
)

// A Line is a Link that outlives its connections. No method blocks; the commands do.
type Line struct {
	ctx     context.Context
	dial    Dialer
	devices Devices
	news    *queue.Queue[tea.Msg]
	retry   chan struct{}

	mu     sync.Mutex // guards the rest
	hangUp context.CancelFunc
	hello  api.Hello
	link   Link
	// backlog is what the next link must be sent: all that found no link, and the open recording.
	backlog   []api.Event
	recording string // the turn that takes the microphone's audio
	audible   string // the only turn whose speech is played
	speech    []response
	held      heldTurn
	staged    bool // the gateway may still have files for the next recording

	unanswered string // our turn that was sent, and of which the gateway has said nothing yet
	unprompted string // the last turn that no user began
	cancelled  string // the last response that was reported as cut short
	quiet      bool
	ear        Ear
	streaming  bool // the microphone's audio, outside any recording
	presentAt  time.Time
}

// New returns a Line that has yet to Open. It ends with ctx.
func New(ctx context.Context, dial Dialer, hello api.Hello, devices Devices) *Line {
	return &Line{
		ctx: ctx, dial: dial, hello: hello, devices: devices, hangUp: func() {},
		news: queue.New[tea.Msg](), retry: make(chan struct{}), presentAt: time.Now(),
	}
}

// Listen is the command that waits for News. It takes all that has gathered, so a burst of deltas costs one frame.
func (l *Line) Listen() tea.Msg {
	if news := l.news.Take(l.ctx); len(news) > 0 {
		return News(news)
	}
	return nil
}

// Open leaves the present conversation, and returns the command that stays connected to another.
func (l *Line) Open(sessionID string) tea.Cmd {
	l.Close()
	l.mu.Lock()
	defer l.mu.Unlock()
	ctx, hangUp := context.WithCancel(l.ctx)
	l.hangUp = hangUp
	return func() tea.Msg {
		l.stayConnected(ctx, sessionID)
		return nil
	}
}

// Close leaves the conversation, and forgets what was not sent.
func (l *Line) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.hangUp()
	l.link, l.backlog, l.recording, l.held = nil, nil, "", heldTurn{}
}

// Retry has another try at whatever failed: the dial, or else the gateway's voice.
func (l *Line) Retry() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.greet()
	select {
	case l.retry <- struct{}{}:
	default:
	}
}

// Tell sends a request about the conversation, and reports whether there was a link to take it.
func (l *Line) Tell(request api.Type) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sendNow(api.Event{Type: request})
	return l.link != nil
}

// Greet connects with other settings, on this link and on later ones.
func (l *Line) Greet(hello api.Hello) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.hello = hello
	l.greet()
}

func (l *Line) greet() {
	l.sendNow(api.Event{Type: api.Connect, Hello: new(l.hello)})
	if l.quiet {
		l.sendPresence()
	}
	if l.ear.Open {
		l.sendEar()
	}
}

func (l *Line) stayConnected(ctx context.Context, sessionID string) {
	for wait := firstRetry; ctx.Err() == nil; wait = min(2*wait, lastRetry) {
		began := time.Now()
		if link, err := l.dial(ctx, sessionID); err != nil {
			l.whileOpen(ctx, func() { l.news.Push(Unreachable{err}) })
		} else if l.serve(ctx, link); time.Since(began) > lastRetry {
			wait = firstRetry
		}
		select {
		case <-ctx.Done():
		case <-l.retry:
		case <-time.After(wait):
		}
	}
}

func (l *Line) serve(ctx context.Context, link Link) {
	closeLink := sync.OnceFunc(func() { _ = link.Close() })
	defer closeLink()
	defer context.AfterFunc(ctx, closeLink)()
	l.whileOpen(ctx, func() { l.attach(link) })
	for {
		event, err := link.Receive()
		if err != nil {
			break
		}
		l.whileOpen(ctx, func() { l.receive(event) })
	}
	l.whileOpen(ctx, func() {
		l.link = nil
		l.finishSpeech()
		l.devices.Duck(false)
		l.news.Push(Dropped{l.recording})
	})
}

// whileOpen runs f under the lock, unless its conversation has been left.
func (l *Line) whileOpen(ctx context.Context, f func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if ctx.Err() == nil {
		f()
	}
}

func (l *Line) attach(link Link) {
	l.link, l.unanswered = link, ""
	l.greet()
	backlog := l.backlog
	l.backlog = nil
	for _, event := range backlog {
		l.send(event)
	}
	l.news.Push(Up{})
}

// send delivers an event of a turn, now or on the next link. A recording
// is kept until it ends, so that a link which breaks in mid-sentence loses no word.
func (l *Line) send(event api.Event) {
	if event.TurnID == l.held.turn {
		l.held.events = append(l.held.events, event)
		return
	}
	l.sendNow(event)
	if event.Type == api.InputStart || event.Type == api.InputMessage || event.Type == api.InputRetry {
		l.unanswered = event.TurnID
	}
	switch {
	case event.Type == api.InputCancel:
		l.backlog = slices.DeleteFunc(l.backlog, func(e api.Event) bool { return e.TurnID == event.TurnID })
	case l.link == nil, event.TurnID == l.recording:
		l.backlog = append(l.backlog, event)
	default:
		l.backlog = nil
	}
}

// sendNow delivers an event that would mean nothing on a later link.
func (l *Line) sendNow(event api.Event) {
	if l.link != nil {
		l.link.Send(event)
	}
}
